set(record_files records text_view process_results)
list(JOIN record_files "|" either)
set(not_in_library "/execute/.*/|/system/heap/|/source/spirv/|/report/(${either})\\.cpp")
if(WIN32)
  string(APPEND not_in_library "|/system/posix/")
else()
  string(APPEND not_in_library "|/system/windows/")
endif()
if(CLSHADOW_RECORDS_ONLY)
  # What only the checker needs.
  string(APPEND not_in_library "|/capture/(channel|ledger)|/system/(application|child_process|confine|"
         "icd_registry|installation|own_|printed_output|program_output|segment|shareable|socket|work_clock)")
else()
  find_library(LIBZSTD NAMES libzstd.a zstd REQUIRED)
endif()

# One library for each folder. It may use those that follow its name, and what they use.
function(add_folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "${not_in_library}")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
  use_standard_headers(${name})
endfunction()

add_folder(model)
add_folder(system model Threads::Threads ${CMAKE_DL_LIBS})
add_folder(opencl model system)
set_source_files_properties(opencl/describe.cpp PROPERTIES COMPILE_OPTIONS -Wno-deprecated-declarations
                            SKIP_PRECOMPILE_HEADERS ON)
add_folder(capture model system ${LIBZSTD})
# The part of `report` that capture mode needs.
list(TRANSFORM record_files REPLACE ".+" "report/\\0.cpp")
add_library(records STATIC ${record_files})
target_link_libraries(records PUBLIC capture)
use_standard_headers(records)
if(CLSHADOW_RECORDS_ONLY)
  return()
endif()

set(CLSHADOW_LLVM_ROOT /usr/lib/llvm-16 CACHE PATH "Where LLVM 16 and its clang are installed")
set(llvm_root ${CLSHADOW_LLVM_ROOT})
find_path(LIBCLANG_HEADERS clang-c/Index.h PATHS ${llvm_root}/include NO_DEFAULT_PATH REQUIRED)
find_library(LIBCLANG clang PATHS ${llvm_root}/lib NO_DEFAULT_PATH REQUIRED)
find_library(LIBLLVM LLVM PATHS ${llvm_root}/lib NO_DEFAULT_PATH REQUIRED)
find_package(spdlog REQUIRED)
find_package(PNG REQUIRED)

add_folder(execute capture config)
# The part of `source` that the engine needs too, and that needs no libclang.
file(GLOB sources CONFIGURE_DEPENDS source/spirv/*.cpp)
add_library(spirv STATIC ${sources})
target_link_libraries(spirv PUBLIC model)
use_standard_headers(spirv)
add_folder(source capture preludes spirv ${LIBCLANG})
add_folder(compare model system)
add_folder(arrays compare PNG::PNG)
add_folder(replay execute source compare)
add_folder(judge replay)
add_folder(diagnose judge arrays)
add_folder(report records compare spdlog::spdlog)
add_folder(check diagnose report ${LIBLLVM})
add_folder(reproduce diagnose report)

embed_texts(report shadow/report/templates.h templates report/templates/report.css
            report/templates/reproduce.c report/templates/reproduce.mk report/templates/reproduce.cmake)
target_compile_definitions(report PRIVATE CLSHADOW_VERSION="${PROJECT_VERSION}")

target_compile_definitions(system PRIVATE CLSHADOW_LIB_DIR="${CMAKE_INSTALL_LIBDIR}"
                           CLSHADOW_BIN_DIR="${CMAKE_INSTALL_BINDIR}"
                           CLSHADOW_LIBEXEC_DIR="${CMAKE_INSTALL_LIBEXECDIR}")
target_compile_definitions(source PRIVATE CLSHADOW_LLVM_ROOT="${llvm_root}")
target_include_directories(source SYSTEM PRIVATE ${LIBCLANG_HEADERS})
target_include_directories(arrays SYSTEM PRIVATE ${llvm_root}/include)
target_include_directories(check SYSTEM PRIVATE ${llvm_root}/include)
set_source_files_properties(compare/close_floats.cpp model/pages.cpp PROPERTIES COMPILE_OPTIONS -O3
                            SKIP_PRECOMPILE_HEADERS ON)

add_library(confined STATIC execute/confined/disposable.cpp)
target_link_libraries(confined PUBLIC capture)
add_subdirectory(engine)

file(GLOB sources CONFIGURE_DEPENDS execute/executor/*.cpp)
add_executable(clshadow-executor ${sources})
target_link_libraries(clshadow-executor PRIVATE confined opencl own_runtime)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(clshadow ${sources})
target_link_libraries(clshadow PRIVATE check reproduce)
target_include_directories(clshadow SYSTEM PRIVATE ${llvm_root}/include)
target_compile_definitions(clshadow PRIVATE CLSHADOW_VERSION="${PROJECT_VERSION}")
