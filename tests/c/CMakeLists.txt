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

target_link_options(test_faults PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)

find_library(CSDP sdp REQUIRED)
target_link_libraries(test_sdp PRIVATE ${CSDP})

find_library(GLPK glpk REQUIRED)
target_link_libraries(test_polytope_norm PRIVATE ${GLPK})

# The program as processors with narrower vectors run it.
function(add_narrow_program name features)
  add_executable(${name} narrow/features.c $<TARGET_OBJECTS:narrow_cli>)
  target_compile_definitions(${name} PRIVATE FEATURES=${features})
  target_link_libraries(${name} PRIVATE core)
endfunction()
add_library(narrow_cli OBJECT ${CLI_SOURCES})
target_link_libraries(narrow_cli PRIVATE core)
add_narrow_program(rlstab-plain 0)
add_narrow_program(rlstab-avx2 0x4400) # with FMA
