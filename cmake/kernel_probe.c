/* Compiles only with flags that can build the kernel set named by -DPROBE_<set>. */
#if defined(PROBE_armv6)
#if !defined(__ARM_FEATURE_SIMD32) || !defined(__ARM_FP)
#error "needs SIMD32 and VFP"
#endif
static int probe(int x) {
    __asm__("smlad %0, %0, %0, %0\n vmov s0, %0" : "+r"(x) : : "s0");
    return x;
}

#elif defined(PROBE_neon) || defined(PROBE_neondot) || defined(PROBE_neoni8mm)
#include <arm_neon.h>
static int probe(int x) {
    const int8x16_t bytes = vdupq_n_s8((int8_t)x);
    int32x4_t sums = vcvtq_s32_f32(vcvtq_f32_s32(vpaddlq_s16(vpaddlq_s8(bytes))));
#ifndef PROBE_neon
    sums = vdotq_s32(sums, bytes, bytes);
#endif
#ifdef PROBE_neoni8mm
    sums = vmmlaq_s32(sums, bytes, bytes);
#endif
    return vgetq_lane_s32(sums, 0);
}

#else
#include <immintrin.h>
static int probe(int x) {
#ifdef PROBE_avx2
    const __m256 floats = _mm256_cvtph_ps(_mm_set1_epi32(x));
    return _mm256_movemask_epi8(_mm256_castps_si256(_mm256_fmadd_ps(floats, floats, floats)));
#else
    __m512i v = _mm512_set1_epi32(x);
#ifndef PROBE_avx512
    v = _mm512_dpbusd_epi32(v, v, v);
#endif
#ifdef PROBE_avx512vbmi
    v = _mm512_permutexvar_epi8(v, v);
#endif
    return _mm256_movepi32_mask(_mm512_cvtepi16_epi8(v));
#endif
}
#endif

int main(int argc, char **argv) { return probe(argc + argv[0][0]); }
