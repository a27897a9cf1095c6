# What `cmake --install` installs, and the Debian package of it. See docs/install.md.
include(GNUInstallDirs)

# The program describes itself each time that it is linked, so that these cannot go stale.
set(derived ${CMAKE_BINARY_DIR}/derived)
set(preamble ${CMAKE_SOURCE_DIR}/packaging/systemd/preamble.yaml)
file(MAKE_DIRECTORY ${derived})
set_property(TARGET sandgate APPEND PROPERTY LINK_DEPENDS ${preamble})
add_custom_command(TARGET sandgate POST_BUILD VERBATIM
    COMMAND sandgate manual > ${derived}/sandgate.1
    COMMAND ${CMAKE_COMMAND} -E copy ${preamble} ${derived}/sandgate.yaml
    COMMAND sandgate init --example >> ${derived}/sandgate.yaml)

set(share ${CMAKE_INSTALL_DATADIR})
install(TARGETS sandgate)
install(FILES ${derived}/sandgate.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/completions/sandgate.bash DESTINATION ${share}/bash-completion/completions RENAME sandgate)
install(FILES packaging/completions/sandgate.fish DESTINATION ${share}/fish/vendor_completions.d)
install(FILES packaging/completions/sandgate.zsh DESTINATION ${share}/zsh/site-functions RENAME _sandgate)
install(FILES packaging/systemd/sandgate.service DESTINATION lib/systemd/system)
install(FILES packaging/systemd/sandgate.sysusers DESTINATION lib/sysusers.d RENAME sandgate.conf)
# Never into /etc, where it would replace an operator's own.
install(FILES ${derived}/sandgate.yaml DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
install(FILES README.md packaging/debian/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs sbom DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN license-ids.txt EXCLUDE)

set(debian ${CMAKE_SOURCE_DIR}/packaging/debian)
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The Sandgate authors <maintainers@sandgate.example>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "npm and PyPI proxy for the package egress of sandboxes")
set(CPACK_PACKAGE_DESCRIPTION_FILE ${debian}/description)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, ca-certificates")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, npm, python3-pip")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${debian}/conffiles ${debian}/postinst ${debian}/prerm ${debian}/postrm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# The script installs, so CPack does not first build every test.
set(CPACK_INSTALL_CMAKE_PROJECTS "")
set(CPACK_INSTALL_SCRIPTS ${debian}/stage.cmake)
set(CPACK_SANDGATE_BUILD_DIR ${CMAKE_BINARY_DIR})
include(CPack)
