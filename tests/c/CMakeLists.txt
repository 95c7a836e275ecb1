# Each test_*.c is one program; the other C files here support them all.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
file(GLOB TEST_SOURCES CONFIGURE_DEPENDS test_*.c)
file(GLOB SUPPORT_SOURCES CONFIGURE_DEPENDS *.c)
list(FILTER SUPPORT_SOURCES EXCLUDE REGEX "/test_[^/]*$")

add_library(support STATIC ${SUPPORT_SOURCES})
target_link_libraries(support PUBLIC core PkgConfig::CMOCKA)

foreach(source ${TEST_SOURCES})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE support)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

find_library(CSDP sdp REQUIRED)
target_link_libraries(test_sdp PRIVATE ${CSDP})

find_library(GLPK glpk REQUIRED)
target_link_libraries(test_polytope_norm PRIVATE ${GLPK})

# The program as a processor without AVX2 runs it.
add_executable(rlstab-narrow ${CLI_SOURCES} narrow/no_features.c)
target_link_libraries(rlstab-narrow PRIVATE core)
