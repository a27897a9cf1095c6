# Lays out the package's files for CPack: an installation, and what Debian's policy asks beyond it.
set(root "$ENV{DESTDIR}")
if(NOT root MATCHES "/_CPack_Packages/")
    message(FATAL_ERROR "DESTDIR is not CPack's staging folder, so this would change the running system")
endif()
set(doc /usr/share/doc/sandgate)

function(run)
    execute_process(COMMAND ${ARGN} RESULT_VARIABLE result OUTPUT_QUIET)
    if(NOT result EQUAL 0)
        message(FATAL_ERROR "${ARGN}: ${result}")
    endif()
endfunction()

# These three heed DESTDIR. Naming the component spares the install_manifest.txt of a real installation.
run(${CMAKE_COMMAND} --install ${CPACK_SANDGATE_BUILD_DIR} --prefix /usr --component Unspecified)
file(INSTALL ${root}${doc}/examples/sandgate.yaml DESTINATION /etc/sandgate)
file(INSTALL ${CMAKE_CURRENT_LIST_DIR}/changelog DESTINATION ${doc})

file(RENAME ${root}/usr/share/zsh/site-functions ${root}/usr/share/zsh/vendor-completions)
run(strip --remove-section=.comment --remove-section=.note ${root}/usr/bin/sandgate)
run(gzip -9n ${root}${doc}/changelog ${root}/usr/share/man/man1/sandgate.1)
