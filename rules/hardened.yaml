# For sandboxes that should get nothing but what has been chosen for them, and run nothing while it installs.
# Keys that are left out have the values of the default profile. To allow your own packages, put a
# hardened.yaml with your allowlists in a folder and start the gate with --rules FOLDER.

# Only what these lists allow, and what that depends on.
admit: closure
allowlists: [web, node-tooling, python-data, python-build, install-scripts]

# Install scripts and Python's start-up files are removed, and sdists withheld, but for the packages that the
# install-scripts list waives.
install_scripts: strip

obscure: deny
