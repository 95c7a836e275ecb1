# Turns each examples/models/NAME.json into generated/NAME.inc: its bytes, for a C initialiser.
file(GLOB EXAMPLE_MODELS CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/models/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${EXAMPLE_MODELS})
foreach(path ${EXAMPLE_MODELS})
  get_filename_component(name ${path} NAME_WLE)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${hex})
  file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/generated/${name}.inc CONTENT "${bytes}0\n")
endforeach()
