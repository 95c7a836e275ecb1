# Each fuzz_*.c is one program; the other C files here support them all.
file(GLOB FUZZ_SOURCES CONFIGURE_DEPENDS fuzz_*.c)
add_library(harness STATIC harness.c mutate_json.c)
target_link_libraries(harness PUBLIC core)

foreach(source ${FUZZ_SOURCES})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE harness -fsanitize=fuzzer)
endforeach()
