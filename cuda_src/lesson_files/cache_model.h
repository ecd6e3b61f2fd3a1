// A model of a cache that holds the 64 lines used most recently, each of 16 floats.
#pragma once

class ModelCache {
 public:
  long accesses = 0, misses = 0;

  // Moves the line to the front. On a miss, the line at the back falls out.
  void touch(const float* line) {
    ++accesses;
    const float* moving = line;
    for (const float*& place : lines_) {
      const float* was_here = place;
      place = moving;
      if (was_here == line) return;
      moving = was_here;
    }
    ++misses;
  }

 private:
  const float* lines_[64] = {};
};

// Is indexed like a pointer, and tells the cache of each access.
class Watched {
 public:
  Watched(const float* data, ModelCache& cache) : data_(const_cast<float*>(data)), cache_(cache) {}

  float& operator[](long index) const {
#ifndef COURSE_TIMED  // cl.check leaves the model out when it times your loops
    cache_.touch(data_ + index / 16 * 16);
#endif
    return data_[index];
  }

 private:
  float* data_;
  ModelCache& cache_;
};

// Runs a product in an empty cache. Returns -1 if the cache saw too little of it to judge.
template <class Product>
long count_misses(Product product, const float* a, const float* b, float* c, int m, int n, int k) {
  ModelCache cache;
  product(Watched(a, cache), Watched(b, cache), Watched(c, cache), m, n, k);
  return cache.accesses < long(m) * n * k / 8 ? -1 : cache.misses;
}
