# Tests the program as a build without libpq has it, for the price of one more link: with absent.c given first,
# the linker leaves the driver in its library. Link-time optimisation would make that a second build.
if(SANDGATE_POSTGRES AND pq_FOUND AND NOT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
    add_executable(without_postgres src/main.c $<TARGET_OBJECTS:no_postgres>)
    set_target_properties(without_postgres PROPERTIES RUNTIME_OUTPUT_DIRECTORY unit)
    target_link_libraries(without_postgres PRIVATE sandgate_cli)

    add_test(NAME without_postgres_needs_no_libpq COMMAND ${CMAKE_READELF} --dynamic $<TARGET_FILE:without_postgres>)
    set_tests_properties(without_postgres_needs_no_libpq PROPERTIES FAIL_REGULAR_EXPRESSION libpq)

    add_test(NAME without_postgres_says_so
        COMMAND without_postgres log show --store postgres:///none --data unit/none --config ${derived}/sandgate.yaml)
    set_tests_properties(without_postgres_says_so PROPERTIES PASS_REGULAR_EXPRESSION "built without PostgreSQL")
endif()
