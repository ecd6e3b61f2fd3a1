# cython: language_level=3, auto_pickle=False
"""Bindings over the C API in cuda_src/runtime/api.h. Addresses and streams are integers."""

from libc.stdint cimport int64_t, uintptr_t
from posix.dlfcn cimport RTLD_LOCAL, RTLD_NOW, dlerror, dlopen, dlsym

from course_lib.errors import BackendError, CudaError

include "_dlpack.pxi"

cdef extern from "api.h" nogil:
    ctypedef const char* Error "CourseError"
    ctypedef struct CourseApi:
        void* (*find_rung)(const char*) nogil
        Error (*matmul_host)(void*, float*, float*, float*, int64_t, int, int) nogil
        int (*thread_count)() nogil
        Error (*vector_add_host)(float*, float*, float*, size_t) nogil
        Error (*matmul_device)(void*, float*, float*, float*, int64_t, int, int, void*) nogil
        Error (*vector_add_device)(float*, float*, float*, size_t, void*) nogil
        Error (*allocate)(void**, size_t, void*) nogil
        Error (*free)(void*, void*) nogil
        Error (*upload)(void*, void*, size_t) nogil
        Error (*download)(void*, void*, size_t) nogil
        Error (*pooled_bytes)(size_t*) nogil
        Error (*release_memory)() nogil
        Error (*plain_malloc)(void**, size_t) nogil
        Error (*plain_free)(void*) nogil
        Error (*plain_copy)(void*, void*, size_t) nogil
        Error (*create_event)(void**) nogil
        Error (*destroy_event)(void*) nogil
        Error (*record_event)(void*, void*) nogil
        Error (*stream_wait_event)(void*, void*) nogil
        Error (*elapsed_ms)(float*, void*, void*) nogil
        Error (*wait_for_event)(void*) nogil
        Error (*wait_for_device)() nogil

ctypedef const CourseApi* (*ApiGetter)() noexcept


cdef int check(Error error) except -1 nogil:
    if error == NULL:
        return 0
    with gil:
        message = error.decode("utf-8", "replace")
        raise (MemoryError if message == "out of host memory" else CudaError)(message)


cdef class Library:
    """The CPU, simulator or GPU library. Work runs with the GIL released."""

    cdef const CourseApi* api

    def __cinit__(self, bytes path):
        cdef void* handle = dlopen(path, RTLD_NOW | RTLD_LOCAL)
        if handle == NULL:
            reason = dlerror().decode("utf-8", "replace")
            raise BackendError(f"A compiled library did not load ({reason}). Reinstall the course.")
        self.api = (<ApiGetter>dlsym(handle, "course_api"))()

    def find_rung(self, str name):
        return <uintptr_t>self.api.find_rung(name.encode())

    def thread_count(self):
        return self.api.thread_count()

    def matmul_host(self, uintptr_t rung, uintptr_t a, uintptr_t b, uintptr_t c,
                    int64_t m, int n, int k):
        with nogil:
            check(self.api.matmul_host(<void*>rung, <float*>a, <float*>b, <float*>c, m, n, k))

    def matmul_device(self, uintptr_t rung, uintptr_t a, uintptr_t b, uintptr_t c,
                      int64_t m, int n, int k, uintptr_t stream):
        with nogil:
            check(self.api.matmul_device(
                <void*>rung, <float*>a, <float*>b, <float*>c, m, n, k, <void*>stream))

    def vector_add_host(self, uintptr_t a, uintptr_t b, uintptr_t c, size_t count):
        with nogil:
            check(self.api.vector_add_host(<float*>a, <float*>b, <float*>c, count))

    def vector_add_device(self, uintptr_t a, uintptr_t b, uintptr_t c, size_t count,
                          uintptr_t stream):
        with nogil:
            check(self.api.vector_add_device(<float*>a, <float*>b, <float*>c, count, <void*>stream))

    def allocate(self, size_t size, uintptr_t stream):
        cdef void* memory = NULL
        with nogil:
            check(self.api.allocate(&memory, size, <void*>stream))
        return <uintptr_t>memory

    def free(self, uintptr_t memory, uintptr_t stream):
        with nogil:
            check(self.api.free(<void*>memory, <void*>stream))

    def upload(self, uintptr_t device, uintptr_t host, size_t size):
        with nogil:
            check(self.api.upload(<void*>device, <void*>host, size))

    def download(self, uintptr_t host, uintptr_t device, size_t size):
        with nogil:
            check(self.api.download(<void*>host, <void*>device, size))

    def pooled_bytes(self):
        cdef size_t size = 0
        with nogil:
            check(self.api.pooled_bytes(&size))
        return size

    def release_memory(self):
        with nogil:
            check(self.api.release_memory())

    def plain_malloc(self, size_t size):
        cdef void* memory = NULL
        with nogil:
            check(self.api.plain_malloc(&memory, size))
        return <uintptr_t>memory

    def plain_free(self, uintptr_t memory):
        with nogil:
            check(self.api.plain_free(<void*>memory))

    def plain_copy(self, uintptr_t to, uintptr_t source, size_t size):
        with nogil:
            check(self.api.plain_copy(<void*>to, <void*>source, size))

    def wait_for_device(self):
        with nogil:
            check(self.api.wait_for_device())


cdef class Event:
    """A point in a stream, recorded when the event is made."""

    cdef const CourseApi* api
    cdef void* handle

    def __cinit__(self, Library library not None, uintptr_t stream):
        self.api = library.api
        with nogil:
            check(self.api.create_event(&self.handle))
            check(self.api.record_event(self.handle, <void*>stream))

    def __dealloc__(self):
        if self.handle != NULL:
            self.api.destroy_event(self.handle)

    def hold_back(self, uintptr_t stream):
        with nogil:
            check(self.api.stream_wait_event(<void*>stream, self.handle))

    def wait(self):
        with nogil:
            check(self.api.wait_for_event(self.handle))

    def seconds_since(self, Event start not None):
        cdef float milliseconds = 0
        self.wait()
        check(self.api.elapsed_ms(&milliseconds, start.handle, self.handle))
        return milliseconds / 1000
