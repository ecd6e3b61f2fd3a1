# The simulator's runtime, and the rungs built for it.
file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS ${SRC}/simulator/src/*.cpp)
# Colab builds this at every install. So the standard headers are parsed only twice, and what runs
# once for a call or a report is barely optimised.
set(seldom_run ${runtime_sources})
string(JOIN "|" seldom_run_names
       "api/[^/]*" api/cublas/handles "support/(images|s.*)" state/report traces/timeline
       "language/(cub|simd|tma|undefined)"
       "queue/(streams|events|capture|graphs|device_output|host_clocks)"
       "checks/(.*reports?|race_advice|findings|missing_waits|unset_reads|lent_arrays)"
       "execution/(launch.*|kernel_facts|limits|signals|workload|printing|device_heap)")
list(FILTER seldom_run INCLUDE REGEX "/simulator/src/(${seldom_run_names})\\.cpp$")
list(REMOVE_ITEM runtime_sources ${seldom_run})
add_library(cudasim_calls OBJECT ${seldom_run})
target_compile_options(cudasim_calls PRIVATE -Og)
add_library(cudasim SHARED ${runtime_sources})
target_link_libraries(cudasim PRIVATE cudasim_calls)
foreach(part cudasim cudasim_calls)
  # Not SYSTEM, or a real toolkit in CXXFLAGS, as conda puts there, would hide these headers.
  target_include_directories(${part} PUBLIC ${SRC}/simulator/include)
  target_include_directories(${part} PRIVATE ${SRC}/simulator/src)
  target_compile_definitions(${part} PRIVATE CUDASIM_BUILDING_RUNTIME)
  set_target_properties(${part} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endforeach()
# Its own calls must not land in a student's instrumented copy of a standard template.
target_link_options(cudasim PRIVATE -Wl,-Bsymbolic-functions)
# Versioned, or calls to it would go to the real runtime once PyTorch has loaded that.
target_link_options(cudasim PRIVATE -Wl,--default-symver)
target_link_libraries(cudasim PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

select_rungs(simulated "cuda;cublas;90a" ${DEVICE_SOURCES})
file(GLOB_RECURSE rewriter ${PROJECT_SOURCE_DIR}/course_lib/simulator/*.py ${SRC}/simulator/include/*.h)
foreach(source IN LISTS simulated_sources)
  if(NOT source MATCHES "\\.cu$")
    list(APPEND simulated_inputs ${source})
    continue()
  endif()
  cmake_path(GET source FILENAME name)
  set(object ${PROJECT_BINARY_DIR}/simulated/${name}.o)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${COURSE_PYTHON} -m course_lib.simulator.compiler object ${source} ${object}
            -D__CUDA_ARCH__=800 # with asynchronous copies; traces take the T4's path
    DEPENDS ${source} ${HEADERS} ${rewriter}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "Building ${name} for the simulator"
    VERBATIM)
  list(APPEND simulated_inputs ${object})
endforeach()

add_library(course_simulated MODULE ${simulated_inputs})
target_include_directories(course_simulated PRIVATE ${PROJECT_BINARY_DIR}/simulated)
target_link_libraries(course_simulated PRIVATE cudasim Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(course_simulated PRIVATE -Wl,--version-script=${EXPORTS}
                    -Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset)
set_target_properties(course_simulated PROPERTIES UNITY_BUILD ON)
# On arm64, char is unsigned and a * b + c is fused by default, and results would differ from x86's.
foreach(part cudasim cudasim_calls course_simulated)
  target_compile_options(${part} PRIVATE -fsigned-char -ffp-contract=off)
endforeach()
install(TARGETS cudasim course_simulated DESTINATION ${COMPILED})
