/* Threefry-2x32 with 20 rounds, for consecutive counters. It gives the bits of `_formulas`. */
#include "accelerator.h"

#include <stdint.h>

#if defined(__x86_64__) && defined(__GLIBC__) && defined(__GNUC__) && !defined(__clang__)
#define FOR_THIS_PROCESSOR __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOR_THIS_PROCESSOR
#endif

enum form { PLANES, PAIRS, BITS_32, BITS_64, UNIFORM_32, UNIFORM_64 };
#define BLOCK 256

#define ROUND(bits) a += b, b = (b << bits | b >> (32 - bits)) ^ a
#define GROUP(r1, r2, r3, r4, first, second, number) \
    ROUND(r1), ROUND(r2), ROUND(r3), ROUND(r4), a += first, b += second + number

FOR_THIS_PROCESSOR
static void fill(void *out, Py_ssize_t count, enum form form, uint32_t k0, uint32_t k1,
                 uint64_t start) {
    const uint32_t k2 = k0 ^ k1 ^ 0x1BD11BDA;
    uint32_t upper[BLOCK], lower[BLOCK], *words = out;
    for (Py_ssize_t done = 0; done < count; done += BLOCK) {
        const int size = count - done < BLOCK ? (int)(count - done) : BLOCK;
        const uint32_t high = (uint32_t)((start + done) >> 32), low = (uint32_t)(start + done);
        for (int i = 0; i < size; i++) {
            uint32_t b = low + i, a = high + (b < low) + k0;
            b += k1;
            GROUP(13, 15, 26, 6, k1, k2, 1), GROUP(17, 29, 16, 24, k2, k0, 2);
            GROUP(13, 15, 26, 6, k0, k1, 3), GROUP(17, 29, 16, 24, k1, k2, 4);
            GROUP(13, 15, 26, 6, k2, k0, 5);
            upper[i] = a, lower[i] = b;
        }
#define EACH(statement) \
    for (Py_ssize_t i = 0, at = done; i < size; i++, at++) statement; \
    break
#define WIDE ((uint64_t)upper[i] << 32 | lower[i])
        switch (form) {
        case PLANES: EACH((words[at] = upper[i], words[count + at] = lower[i]));
        case PAIRS: EACH((words[2 * at] = upper[i], words[2 * at + 1] = lower[i]));
        case BITS_32: EACH(words[at] = upper[i] ^ lower[i]);
        case BITS_64: EACH(((uint64_t *)out)[at] = WIDE);
        case UNIFORM_32: EACH(((float *)out)[at] = (int32_t)((upper[i] ^ lower[i]) >> 9) * 0x1p-23f);
        case UNIFORM_64: EACH(((double *)out)[at] = (int64_t)(WIDE >> 12) * 0x1p-52);
        }
    }
}

/* draw(out, form, first key, second key, start) fills a buffer, or an address and its size. */
PyObject *draw(PyObject *module, PyObject *args) {
    PyObject *target, *address;
    Py_buffer out = {0};
    int form;
    unsigned int k0, k1;
    unsigned long long start;
    if (!PyArg_ParseTuple(args, "OiIIK", &target, &form, &k0, &k1, &start)) return NULL;
    if (PyTuple_Check(target)) {
        if (!PyArg_ParseTuple(target, "On", &address, &out.len)) return NULL;
        if (!(out.buf = PyLong_AsVoidPtr(address)))
            return PyErr_Occurred() ? NULL : PyErr_Format(PyExc_ValueError, "It has no memory.");
    } else if (PyObject_GetBuffer(target, &out, PyBUF_WRITABLE) < 0)
        return NULL;
    Py_ssize_t count = out.len / (form == BITS_32 || form == UNIFORM_32 ? 4 : 8);
    PyThreadState *others_run = count > 16 * BLOCK ? PyEval_SaveThread() : NULL;
    fill(out.buf, count, form, k0, k1, start);
    if (others_run) PyEval_RestoreThread(others_run);
    PyBuffer_Release(&out);
    Py_RETURN_NONE;
}
