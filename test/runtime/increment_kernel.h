// The tests' one kernel, as PTX and as the C that stands in for it. Each thread adds 1 to
// data[x * x_stride + (y + z) * y_stride], where x counts threads across blocks, and y and z count blocks.
#pragma once

#include <stdint.h>

static const char increment_ptx[] =
    ".version 6.0\n.target sm_50\n.address_size 64\n"
    ".visible .entry increment(.param .u32 base_y, .param .u32 base_z, .param .u64 data,\n"
    "                          .param .u64 x_stride, .param .u64 y_stride) {\n"
    "  .reg .u32 %r<8>; .reg .u64 %d<6>;\n"
    "  ld.param.u32 %r0, [base_y]; ld.param.u32 %r1, [base_z];\n"
    "  ld.param.u64 %d0, [data]; ld.param.u64 %d1, [x_stride]; ld.param.u64 %d2, [y_stride];\n"
    "  mov.u32 %r2, %ctaid.x; mov.u32 %r3, %ntid.x; mov.u32 %r4, %tid.x; mad.lo.u32 %r2, %r2, %r3, %r4;\n"
    "  mov.u32 %r5, %ctaid.y; mov.u32 %r6, %ctaid.z;\n"
    "  add.u32 %r5, %r5, %r6; add.u32 %r5, %r5, %r0; add.u32 %r5, %r5, %r1;\n"
    "  cvt.u64.u32 %d3, %r2; cvt.u64.u32 %d4, %r5;\n"
    "  mul.lo.s64 %d3, %d3, %d1; mad.lo.s64 %d3, %d4, %d2, %d3; mad.lo.s64 %d5, %d3, 4, %d0;\n"
    "  ld.global.u32 %r7, [%d5]; add.u32 %r7, %r7, 1; st.global.u32 [%d5], %r7;\n"
    "  ret;\n"
    "}\n";

static inline void run_increment(const uint32_t *blocks, uint32_t threads, void **parameters) {
    const int64_t base = *(int32_t *)parameters[0] + *(int32_t *)parameters[1];
    int32_t *data = *(int32_t **)parameters[2];
    const int64_t x_stride = *(int64_t *)parameters[3], y_stride = *(int64_t *)parameters[4];
    for (int64_t z = 0; z < blocks[2]; ++z)
        for (int64_t y = 0; y < blocks[1]; ++y)
            for (int64_t x = 0; x < (int64_t)blocks[0] * threads; ++x) ++data[x * x_stride + (base + y + z) * y_stride];
}
