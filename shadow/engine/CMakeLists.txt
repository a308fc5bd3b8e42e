find_library(LIBCLANG_CPP clang-cpp PATHS ${llvm_root}/lib NO_DEFAULT_PATH REQUIRED)
find_program(SPIRV_TRANSLATOR NAMES llvm-spirv-16 llvm-spirv-15 llvm-spirv REQUIRED)

# The half that runs kernels needs no LLVM.
file(GLOB sources CONFIGURE_DEPENDS run/*.cpp builtins/math_library.cpp)
add_library(engine_run STATIC ${sources})
target_link_libraries(engine_run PUBLIC compare)
# Its hooks are called for each store, and one unit lets them inline their checks.
set_target_properties(engine_run PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# LLVM's headers take far longer to compile than the code that uses them, so each folder is one unit.
foreach(folder builtins instrument compile)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX math_library)
  add_library(engine_${folder} OBJECT ${sources})
  target_include_directories(engine_${folder} SYSTEM PRIVATE ${llvm_root}/include)
  target_compile_options(engine_${folder} PRIVATE -O1)
  set_target_properties(engine_${folder} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endforeach()
target_compile_definitions(engine_compile PRIVATE CLSHADOW_LLVM_ROOT="${llvm_root}"
                           CLSHADOW_SPIRV_TRANSLATOR="${SPIRV_TRANSLATOR}")

add_executable(clshadow-engine main.cpp)
target_link_libraries(clshadow-engine PRIVATE engine_builtins engine_instrument engine_compile
                      engine_run spirv confined ${LIBCLANG_CPP} ${LIBLLVM})
set_target_properties(clshadow-engine PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
