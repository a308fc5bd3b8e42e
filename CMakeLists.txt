cmake_minimum_required(VERSION 3.22)
project(clshadow VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "An OpenCL layer that checks each kernel launch on a shadow CPU device")

include(GNUInstallDirs)

option(CLSHADOW_TESTS "Build the tests and benchmarks" ON)
option(CLSHADOW_RECORDS_ONLY "Build only the half that saves captures" ${CMAKE_CROSSCOMPILING})
option(CLSHADOW_WERROR "Treat warnings as errors" OFF)
set(CLSHADOW_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Designated initialisers leave members at their defaults on purpose. GCC 12's -Wrestrict
# misfires inside std::string.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> $<$<BOOL:${CLSHADOW_WERROR}>:-Werror>
                    -ffunction-sections)
add_link_options(LINKER:--gc-sections)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
include_directories(${PROJECT_SOURCE_DIR})

# A process that has the system's libstdc++ cannot load Intel's runtime, so whatever shares a
# process with a driver brings its own, and exports none of it.
add_library(own_runtime INTERFACE)
if(CLSHADOW_SANITIZE)
  # With sanitizers, g++ 12 warns falsely inside std::regex.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  add_compile_options(-fsanitize=${CLSHADOW_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
  add_link_options(-fsanitize=${CLSHADOW_SANITIZE})
elseif(WIN32)
  target_link_options(own_runtime INTERFACE -static)
else()
  target_link_options(own_runtime INTERFACE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
endif()

find_package(Threads REQUIRED)
# Headers alone: Debian's CMake targets for toml++ and xxHash would pull in shared libraries.
set(headers CL/cl_icd.h toml++/toml.h xxhash.h nlohmann/json.hpp protozero/pbf_reader.hpp)
if(CLSHADOW_RECORDS_ONLY)
  add_compile_definitions(CLSHADOW_RECORDS_ONLY)
else()
  list(APPEND headers CLI/CLI.hpp zstd.h spirv/unified1/spirv.hpp)
endif()
foreach(header ${headers})
  string(MAKE_C_IDENTIFIER "folder_of_${header}" folder)
  find_path(${folder} ${header} PATHS /usr/include NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  if(CMAKE_CROSSCOMPILING)
    # The folder also holds this machine's C library, which the cross compiler must not see.
    string(REGEX REPLACE "/.*" "" top ${header})
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
    file(CREATE_LINK ${${folder}}/${top} ${PROJECT_BINARY_DIR}/include/${top} SYMBOLIC)
    include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include)
  else()
    include_directories(SYSTEM ${${folder}})
  endif()
endforeach()

# Defines the strings that `header` declares in `space`: report.css is `report_css`, noise.cl `noise`.
function(embed_texts target header space)
  set(code "#include \"${header}\"\n")
  foreach(file ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} text)
    string(REGEX REPLACE "^.*/|\\.cl$" "" name ${file})
    string(MAKE_C_IDENTIFIER ${name} name)
    string(APPEND code "const std::string_view clshadow::${space}::${name} = R\"text(${text})text\";\n")
  endforeach()
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${space}_texts.cpp)
  file(WRITE ${output}.new "${code}")
  configure_file(${output}.new ${output} COPYONLY)
  target_sources(${target} PRIVATE ${output})
endfunction()

# Half of a file's time to compile goes on the standard headers. A unity build reads them once anyway.
function(use_standard_headers target)
  if(CMAKE_UNITY_BUILD)
    return()
  endif()
  if(target STREQUAL model)
    target_precompile_headers(model PRIVATE <algorithm> <array> <atomic> <chrono> <cmath> <filesystem>
                              <functional> <map> <memory> <mutex> <optional> <set> <span> <string>
                              <thread> <unordered_map> <vector>)
  else()
    target_precompile_headers(${target} REUSE_FROM model)
  endif()
endfunction()

add_subdirectory(config)
add_subdirectory(shadow)
add_subdirectory(layer)
if(CLSHADOW_RECORDS_ONLY)
  return()
endif()
add_subdirectory(kernels)
include(config/packaging.cmake)
if(CLSHADOW_TESTS)
  add_subdirectory(tests)
endif()
