# The GPU library, when there is an nvcc. It is called directly, because CMake's own CUDA support
# adds seconds to every install and does not know the layout of the toolkit on PyPI.
set(GPU_ARCHITECTURES "")
set(gpu_rungs "")
execute_process(
  COMMAND ${COURSE_PYTHON} -m course_lib.toolchain.build_plan
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  OUTPUT_VARIABLE plan
  COMMAND_ERROR_IS_FATAL ANY)
cmake_language(EVAL CODE "${plan}")
if(NOT NVCC)
  message(STATUS "No usable nvcc: building for the simulator only")
  return()
endif()
message(STATUS "Building for ${GPU_ARCHITECTURES} with CUDA ${CUDA_VERSION}")

set(offered cuda gpu)
set(gencodes "")
foreach(architecture IN LISTS GPU_ARCHITECTURES)
  string(REGEX MATCH "^[0-9]+" number ${architecture})
  if(NOT architecture MATCHES "virtual")
    list(APPEND gencodes -gencode=arch=compute_${number},code=sm_${number})
    if(number EQUAL 90 AND CUDA_VERSION VERSION_GREATER_EQUAL 12.5)
      list(APPEND offered 90a)
    endif()
  endif()
  if(NOT architecture MATCHES "real")
    list(APPEND gencodes -gencode=arch=compute_${number},code=compute_${number})
  endif()
endforeach()

string(REGEX MATCH "^[0-9]+" major ${CUDA_VERSION})
find_file(CUBLAS_HEADER cublas_v2.h HINTS ${CUDA_ROOT}/include NO_CACHE)
find_library(CUBLAS NAMES libcublas.so.${major} HINTS ${CUDA_ROOT}/lib64 ${CUDA_ROOT}/lib NO_CACHE)
set(link_flags -L${CUDA_ROOT}/lib)
if(CUBLAS AND CUBLAS_HEADER)
  list(APPEND offered cublas)
  cmake_path(GET CUBLAS PARENT_PATH cublas_folder)
  list(APPEND link_flags -Xlinker ${CUBLAS} -Xlinker -rpath -Xlinker ${cublas_folder})
else()
  message(STATUS "This toolkit has no cuBLAS: that rung will be unavailable")
endif()

select_rungs(gpu "${offered}" ${DEVICE_SOURCES})
separate_arguments(user_flags UNIX_COMMAND "$ENV{CUDAFLAGS}")
foreach(source IN LISTS gpu_sources)
  cmake_path(GET source FILENAME name)
  set(object ${PROJECT_BINARY_DIR}/gpu/${name}.o)
  set(targets ${gencodes})
  set(only ${architecture_of_${source}})
  if(only)
    set(targets -gencode=arch=compute_${only},code=sm_${only})
  endif()
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${NVCC} -std=c++17 -O2 -lineinfo ${LEAN_FLAG} ${targets} ${user_flags}
            -Xcompiler -fPIC -I${PROJECT_BINARY_DIR}/gpu -c ${source} -o ${object}
    DEPENDS ${source} ${HEADERS} ${PROJECT_BINARY_DIR}/gpu/built_rungs.h
    COMMENT "Building ${name} for the GPU"
    VERBATIM)
  list(APPEND gpu_objects ${object})
endforeach()

add_custom_command(
  OUTPUT libcourse_gpu.so
  COMMAND ${NVCC} -shared --no-device-link ${gpu_objects} ${link_flags}
          -Xlinker --version-script=${EXPORTS} -o libcourse_gpu.so
  DEPENDS ${gpu_objects}
  VERBATIM)
add_custom_target(course_gpu ALL DEPENDS libcourse_gpu.so)
install(PROGRAMS ${PROJECT_BINARY_DIR}/libcourse_gpu.so DESTINATION ${COMPILED})
