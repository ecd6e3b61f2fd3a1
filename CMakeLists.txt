cmake_minimum_required(VERSION 3.22)
project(cuda_course LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_INSTALL_RPATH "$ORIGIN")
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(Threads REQUIRED)

set(SRC ${PROJECT_SOURCE_DIR}/cuda_src)
set(MATMUL ladders/matmul)
set(COMPILED course_lib/compiled)
set(EXPORTS ${SRC}/runtime/exports.map)
set(COURSE_PYTHON ${CMAKE_COMMAND} -E env CXX=${CMAKE_CXX_COMPILER} ${Python_EXECUTABLE} -B)
set(DEVICE_SOURCES runtime/device_api.cpp runtime/memory_pool.cpp runtime/staging.cpp
                   runtime/graphs.cpp runtime/thread_pool.cpp ${MATMUL}/library/host_arrays.cpp
                   ${MATMUL}/library/ladder_api.cpp)
file(GLOB_RECURSE HEADERS CONFIGURE_DEPENDS ${SRC}/${MATMUL}/*.*h ${SRC}/common/*.*h
     ${SRC}/runtime/*.h)

include(cmake/rungs.cmake)
include(cmake/gpu.cmake)
include(cmake/simulator.cmake)

select_rungs(cpu "cpu" ${MATMUL}/library/cpu_api.cpp runtime/thread_pool.cpp)
add_library(course_cpu MODULE ${cpu_sources})
target_include_directories(course_cpu PRIVATE ${PROJECT_BINARY_DIR}/cpu)
target_compile_options(course_cpu PRIVATE -O3 -ffp-contract=fast -falign-loops=64)
target_link_options(course_cpu PRIVATE -Wl,--version-script=${EXPORTS})
target_link_libraries(course_cpu PRIVATE Threads::Threads)

add_library(launch_guard STATIC ${SRC}/runtime/launch_guard.cpp)

add_custom_command(
  OUTPUT _native.cpp
  COMMAND ${Python_EXECUTABLE} -m cython --cplus --module-name course_lib._native
          ${PROJECT_SOURCE_DIR}/course_lib/_native.pyx -o _native.cpp
  DEPENDS course_lib/_native.pyx course_lib/_dlpack.pxi
  VERBATIM)
python_add_library(_native MODULE WITH_SOABI _native.cpp)
target_include_directories(_native PRIVATE ${SRC})
target_compile_options(_native PRIVATE -O1)
target_link_libraries(_native PRIVATE ${CMAKE_DL_LIBS})

list(JOIN GPU_ARCHITECTURES " " architectures)
list(JOIN gpu_rungs " " gpu_rungs)
file(CONFIGURE OUTPUT build.json CONTENT [[
{"cxx": "@CMAKE_CXX_COMPILER@", "cuda_version": "@CUDA_VERSION@",
 "architectures": "@architectures@", "gpu_rungs": "@gpu_rungs@"}
]])

install(TARGETS _native DESTINATION course_lib)
install(TARGETS course_cpu launch_guard DESTINATION ${COMPILED})
install(FILES ${PROJECT_BINARY_DIR}/build.json DESTINATION ${COMPILED})
install(DIRECTORY course_lib/notebook/editor/
        DESTINATION ${SKBUILD_DATA_DIR}/share/jupyter/labextensions/cuda-course)
if(NOT SKBUILD_STATE STREQUAL "editable")
  install(DIRECTORY ${SRC} DESTINATION course_lib PATTERN __pycache__ EXCLUDE)
  # cl.progress learns each exercise's lesson from the lessons themselves.
  file(GLOB LESSONS ${PROJECT_SOURCE_DIR}/notebooks/[0-9]*.ipynb)
  install(FILES ${LESSONS} DESTINATION course_lib/notebooks)
endif()
