// What a module's generated entries use. It is included after the student's code.
#pragma once

#include <csetjmp>

#include "module_support.h"
#ifndef CUDASIM_API
#include "captured_calls.cuh"
#endif

namespace course {

template <class... Parameters>
CourseError launch_kernel(void (*kernel)(Parameters...), const char* call) {
  if constexpr (can_pass<Parameters...> && !(... || std::is_reference_v<Parameters>)) {
    CallHeader header;
    memcpy(&header, call, sizeof header);
    const dim3 grid(header.grid[0], header.grid[1], header.grid[2]);
    const dim3 block(header.block[0], header.block[1], header.block[2]);
    // Dynamic shared memory may need asking for. If it is refused, the launch says so.
    if (header.shared_bytes &&
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             int(header.shared_bytes)))
      cudaGetLastError();
    auto use = [&](auto&... arguments) {
      kernel<<<grid, block, header.shared_bytes, stream_for(header.stream)>>>(arguments...);
    };
    unpack<Parameters...>(call, use, std::index_sequence_for<Parameters...>());
    return last_error();
  } else {
    return "a kernel's parameter cannot be a reference: the address would be the host's";
  }
}

// Error checks often call exit, which would end the notebook's Python. The linker sends it here.
inline thread_local jmp_buf* way_out = nullptr;
inline thread_local char exit_message[64];

template <class Function>
CourseError call_without_exit(Function function, const char* call, void* result) {
  jmp_buf here;
  way_out = &here;
  if (setjmp(here)) {
    CourseError failed = last_error();
    way_out = nullptr;
    fflush(stdout);
    return failed ? failed : exit_message;
  }
  CourseError error = call_function(function, call, result);
  way_out = nullptr;
  fflush(stdout);
  return error;
}

}  // namespace course

extern "C" [[noreturn]] void __real_exit(int status);
extern "C" [[noreturn]] void __wrap_exit(int status) {
  if (!course::way_out) __real_exit(status);
  snprintf(course::exit_message, sizeof course::exit_message, "the function called exit(%d)",
           status);
  longjmp(*course::way_out, 1);
}

// The type of the overload that has the parameters of course_parameters_NAME, whatever it returns.
#define COURSE_OVERLOAD(name, ...)                                                           \
  template <class... CourseParameters>                                                       \
  auto course_overload_##name(void (*)(CourseParameters...))                                 \
      ->decltype(__VA_ARGS__(std::declval<CourseParameters>()...)) (*)(CourseParameters...); \
  using course_type_##name = decltype(course_overload_##name(course_parameters_##name()));

#define COURSE_HOST_FUNCTION(name, ...)                                                \
  COURSE_SIGNATURE(name, __VA_ARGS__)                                                  \
  COURSE_LAYOUTS(name, __VA_ARGS__)                                                    \
  COURSE_EXPORT CourseError course_entry_##name(const char* call, void* result,        \
                                                const CourseCapture* course_capture) { \
    ::course::capture = course_capture;                                                \
    return ::course::call_without_exit(__VA_ARGS__, call, result);                     \
  }

#define COURSE_KERNEL(name, ...)                                                       \
  COURSE_SIGNATURE(name, __VA_ARGS__)                                                  \
  COURSE_LAYOUTS(name, __VA_ARGS__)                                                    \
  COURSE_EXPORT CourseError course_entry_##name(const char* call, void*,               \
                                                const CourseCapture* course_capture) { \
    ::course::capture = course_capture;                                                \
    return ::course::launch_kernel(__VA_ARGS__, call);                                 \
  }
