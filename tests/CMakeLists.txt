pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB SUPPORT_SOURCES CONFIGURE_DEPENDS unit/support/*.c)
add_library(test_support STATIC ${SUPPORT_SOURCES})
target_include_directories(test_support PUBLIC unit)
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC core PkgConfig::CMOCKA)

file(GLOB UNIT_TESTS CONFIGURE_DEPENDS unit/*_test.c)
foreach(source IN LISTS UNIT_TESTS)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME unit/${name} COMMAND ${name})
  set_tests_properties(unit/${name} PROPERTIES TIMEOUT 600)
endforeach()

file(GLOB CLI_TESTS CONFIGURE_DEPENDS cli/*.bats)
foreach(source IN LISTS CLI_TESTS)
  get_filename_component(name "${source}" NAME_WE)
  add_test(NAME cli/${name} COMMAND bats --print-output-on-failure "${source}")
  set_tests_properties(cli/${name} PROPERTIES TIMEOUT 600
                       ENVIRONMENT "SWEEPDIFF_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
