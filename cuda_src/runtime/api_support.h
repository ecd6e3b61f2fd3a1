// What the libraries' C APIs share: the rung table, and exceptions turned into messages.
#pragma once

#include <cstring>
#include <exception>
#include <new>
#include <string>

#include "../matmul/rung.h"
#include "api.h"

// The build writes RUNGS from rungs.json, with the rungs that this library holds.
#include "built_rungs.h"

#define DECLARE_RUNG(name) Rung matmul_##name;
RUNGS(DECLARE_RUNG)

inline void* find_rung(const char* wanted) {
#define MATCH_RUNG(name) \
  if (!strcmp(wanted, #name)) return reinterpret_cast<void*>(matmul_##name);
  RUNGS(MATCH_RUNG)
  return nullptr;
}

template <class Work>
CourseError guarded(Work work) noexcept {
  thread_local std::string message;
  try {
    work();
    return nullptr;
  } catch (const std::bad_alloc&) {
    return "out of host memory";
  } catch (const std::exception& error) {
    return (message = error.what()).c_str();
  }
}
