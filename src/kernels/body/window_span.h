#ifndef LN_KERNELS_BODY_WINDOW_SPAN_H
#define LN_KERNELS_BODY_WINDOW_SPAN_H

/* The taps of a window, along one axis, that are inside the image. With none, they start at 0. */
typedef struct window_span {
    size_t first, count, start;
} window_span;

/* The window's `start` may be negative. */
LN_INLINE window_span clip_window(size_t start, size_t taps, size_t dilation, size_t size) {
    size_t first = 0;
    for (; first < taps && start >= size; first++) start += dilation;
    while (first < taps && start + (taps - 1 - first) * dilation >= size) taps--;
    return (window_span){first, taps - first, first < taps ? start : 0};
}

#endif
