# The settings of the Sandgate service, whose data is in /var/lib/sandgate.
#
# 1. Name the registries under `upstreams`, at the end. None is built in: without an entry, an ecosystem
#    works only if npm or pip is installed for the whole system, to be asked which one it uses.
# 2. sudo -u sandgate sandgate doctor
# 3. sudo systemctl enable --now sandgate
#
# A change takes effect with `systemctl restart sandgate`. Leave `data` unset: root's own commands read this
# file too, and could leave files in that folder which the service cannot open.

