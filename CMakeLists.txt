cmake_minimum_required(VERSION 3.18)
project(sandgate VERSION 0.1.0 LANGUAGES C)

option(SANDGATE_WERROR "Treat warnings as errors" OFF)
option(SANDGATE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/flags.cmake)
include(cmake/libraries.cmake)
include(cmake/layers.cmake)

# A layer may use those above it in this list that it names; see docs/architecture.md.
add_layer(base     PkgConfig::crypto PkgConfig::yaml PkgConfig::curl deflate Threads::Threads)
add_layer(model    sandgate_base)
add_layer(store    sandgate_model PkgConfig::sqlite)
add_layer(upstream sandgate_store)
add_layer(archive  sandgate_store PkgConfig::archive PkgConfig::zlib PkgConfig::seccomp)
add_layer(audit    sandgate_store PkgConfig::jansson)
add_layer(advisory sandgate_store)
add_layer(policy   sandgate_store PkgConfig::pcre2)
add_layer(trust    sandgate_model)
add_layer(npm      sandgate_archive sandgate_trust)
add_layer(pypi     sandgate_archive sandgate_trust)
add_layer(gate     sandgate_archive sandgate_npm sandgate_pypi sandgate_policy sandgate_audit sandgate_upstream
                   sandgate_advisory sandgate_trust)
add_layer(http     sandgate_gate PkgConfig::microhttpd PkgConfig::ssl)
add_layer(admin    sandgate_http)
add_layer(cli      sandgate_admin)

embed_files(policy shipped_profiles rules/*.yaml)
embed_files(policy shipped_allowlists allowlists/*.txt)
embed_files(policy shipped_names rules/names/*.txt)
embed_files(policy shipped_script_rules rules/scripts/*.yaml)
embed_files(trust shipped_roots rules/trust/*.json)
embed_files(model license_lists sbom/license-ids.txt)

add_executable(sandgate src/main.c)
target_link_libraries(sandgate PRIVATE sandgate_cli)

add_executable(bench_attestations EXCLUDE_FROM_ALL bench/attestations.c)
target_link_libraries(bench_attestations PRIVATE sandgate_trust)
add_executable(bench_long_log EXCLUDE_FROM_ALL bench/long_log.c)
target_link_libraries(bench_long_log PRIVATE sandgate_audit)

if(cmocka_FOUND)
    enable_testing()
    add_unit_tests()
endif()
