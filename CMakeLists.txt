cmake_minimum_required(VERSION 4.4)
project(rlstab VERSION 0.1.0 LANGUAGES C)

if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 16
   OR CMAKE_C_COMPILER_ID STREQUAL Clang AND CMAKE_C_COMPILER_VERSION VERSION_LESS 22)
  message(FATAL_ERROR "rlstab needs GCC 16 or Clang 22, but ${CMAKE_C_COMPILER} is version "
                      "${CMAKE_C_COMPILER_VERSION}. Set CC to a newer compiler.")
endif()

option(RLSTAB_TESTS "Build the C tests" OFF)
option(RLSTAB_SANITIZE "Build with ASan and UBSan, and with warnings as errors" OFF)
option(RLSTAB_FUZZ "Build the fuzzers; needs Clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
# With FMA only where the code asks for it, a run has the same bits on every processor.
add_compile_options(-Wall -Wextra -Wvla -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno)
add_link_options(LINKER:--as-needed)
if(RLSTAB_SANITIZE)
  set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
if(RLSTAB_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_package(OpenMP REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PACKAGES REQUIRED IMPORTED_TARGET openblas lapacke yajl libzip zlib)
find_library(FLINT flint REQUIRED)
find_path(FLINT_INCLUDE flint/flint.h REQUIRED)
if(NOT EXISTS ${FLINT_INCLUDE}/flint/arb.h) # Arb is part of FLINT from version 3
  find_library(ARB NAMES flint-arb arb REQUIRED)
endif()
find_library(GMP gmp REQUIRED)
find_library(CSV csv REQUIRED)
find_library(KLU klu REQUIRED)
find_path(KLU_INCLUDE klu.h PATH_SUFFIXES suitesparse REQUIRED)

file(GLOB_RECURSE LIBRARY_SOURCES CONFIGURE_DEPENDS src/*.c)
add_library(core OBJECT ${LIBRARY_SOURCES})
target_include_directories(core PUBLIC include src)
target_compile_options(core PRIVATE --embed-dir=${PROJECT_SOURCE_DIR}/examples/models)
target_include_directories(core SYSTEM PUBLIC ${FLINT_INCLUDE} ${KLU_INCLUDE})
target_link_libraries(core PUBLIC PkgConfig::PACKAGES OpenMP::OpenMP_C ${FLINT} ${GMP} ${KLU} ${CSV} m
                                  ${ARB})

add_library(library SHARED)
target_link_libraries(library PRIVATE core)
set_target_properties(library PROPERTIES OUTPUT_NAME rlstab EXPORT_NAME rlstab)

file(GLOB_RECURSE CLI_SOURCES CONFIGURE_DEPENDS cli/*.c)
add_executable(cli ${CLI_SOURCES})
# Loading LAPACKE binds its thousands of functions, which takes longer than a small analysis.
find_library(LAPACKE NAMES liblapacke.a lapacke REQUIRED)
target_link_libraries(cli PRIVATE ${LAPACKE} core)
set_target_properties(cli PROPERTIES OUTPUT_NAME rlstab)

include(cmake/install.cmake)

if(RLSTAB_TESTS)
  enable_testing()
  add_subdirectory(tests/c)
endif()
if(RLSTAB_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
