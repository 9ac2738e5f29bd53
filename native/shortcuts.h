/* Quick paths for the calls that mypyc's C makes most. Each does just what the call that it
 * stands for would do, and hands every other case to that call. Only GCC and Clang read this,
 * in a release build: the engine is the same without it, only slower.
 */
#include <Python.h>
#include <CPy.h>
#include "vecs/librt_vecs_api.h"

#define SHORTCUT static inline __attribute__((always_inline))
#define RARE(function) extern __typeof__(function) function __attribute__((cold))

/* A compiler takes `unlikely` to mean one time in ten. After a few dozen checks for errors it
 * would believe that a loop never comes round again, and neither inline nor keep registers. */
#if defined(__has_builtin)
#if __has_builtin(__builtin_expect_with_probability)
#undef likely
#undef unlikely
#define likely(x) __builtin_expect_with_probability(!!(x), 1, 0.9999)
#define unlikely(x) __builtin_expect_with_probability(!!(x), 0, 0.9999)
#define with_odds(x, odds) __builtin_expect_with_probability(!!(x), 1, odds)
#endif
#endif
#ifndef with_odds
#define with_odds(x, odds) (x)
#endif
RARE(CPy_AddTraceback);
RARE(CPy_AttributeError);
RARE(CPy_TypeErrorTraceback);
RARE(CPyTagged_IsLt_);

/* It is met mostly where an integer has over 62 bits, so it is not worth inlining. */
#define CPyLong_AsInt64(x) CPyLong_AsInt64_(x)

/* Left to itself, a compiler turns many of these back into branches. */
#if defined(__x86_64__) && !defined(__AVX__)
#define EXTREME(name, sign, instruction)                         \
    SHORTCUT double name(double first, double second) {          \
        __asm__(instruction " %1, %0" : "+x"(first) : "xm"(second)); \
        return first;                                            \
    }
#else
#define EXTREME(name, sign, instruction) \
    SHORTCUT double name(double first, double second) { return first sign second ? first : second; }
#endif
EXTREME(quick_min, <, "minsd")
EXTREME(quick_max, >, "maxsd")

SHORTCUT double quick_if_within(double gap, double reach, double amount) {
    typedef double Pair __attribute__((vector_size(16)));
    typedef int64_t Bits __attribute__((vector_size(16)));
    return ((Pair)((Bits)(Pair){amount} & (Bits)((Pair){gap} <= (Pair){reach})))[0];
}

SHORTCUT double quick_sqrt(double x) {
    if (unlikely(x < 0.0)) {
        return CPyFloat_Sqrt(x);
    }
    double root = __builtin_sqrt(x);
    if (root == CPY_FLOAT_ERROR) {
        __builtin_unreachable();
    }
    return root;
}
#define CPyFloat_Sqrt(x) quick_sqrt(x)

SHORTCUT double quick_float_of_int(CPyTagged x) {
    return likely(CPyTagged_CheckShort(x)) ? (double)((Py_ssize_t)x >> 1) : CPyFloat_FromTagged(x);
}
#define CPyFloat_FromTagged(x) quick_float_of_int(x)

SHORTCUT CPyTagged quick_int_of_float(double x) {
    return likely(__builtin_fabs(x) < 1e9) ? (CPyTagged)(Py_ssize_t)x << 1 : CPyTagged_FromFloat(x);
}
#define CPyTagged_FromFloat(x) quick_int_of_float(x)

SHORTCUT double quick_unbox(PyObject *x) {
    return likely(PyFloat_CheckExact(x)) ? PyFloat_AS_DOUBLE(x) : PyFloat_AsDouble(x);
}
#define PyFloat_AsDouble(x) quick_unbox(x)

#define QUICK_APPEND(name, Vec, Item, api, buffer_of)                        \
    SHORTCUT Vec name(Vec vec, Item item) {                                  \
        if (likely(vec.items && vec.len < VEC_BUF_SIZE(buffer_of(vec)))) {   \
            vec.items[vec.len++] = item;                                     \
            return vec;                                                      \
        }                                                                    \
        return api.append(vec, item);                                        \
    }
QUICK_APPEND(quick_append_float, VecFloat, double, VecFloatApi, VEC_FLOAT_BUF)
QUICK_APPEND(quick_append_i64, VecI64, int64_t, VecI64Api, VEC_I64_BUF)

SHORTCUT char quick_same_text(PyObject *text, PyObject *other, Py_ssize_t length) {
    return text == other
        || (PyUnicode_GET_LENGTH(text) == length && CPyStr_EqualLiteral(text, other, length));
}
#define CPyStr_EqualLiteral(text, literal, length) quick_same_text(text, literal, length)

/* How every NumPy array starts. Asking one for a buffer would take as long as filling it. */
typedef struct {
    PyObject_HEAD
    float *data;
    int axes;
    Py_ssize_t *shape, *strides;
} Array;

SHORTCUT int has_row(PyObject *rows, int64_t row, Py_ssize_t length) {
    Array *array = (Array *)rows;
    if (strcmp(Py_TYPE(rows)->tp_name, "numpy.ndarray") != 0 || array->axes < 1 || array->axes > 2) {
        return 0;
    }
    int last = array->axes - 1;
    return array->shape[last] == length && array->strides[last] == sizeof(float) && 0 <= row
        && (last ? row < array->shape[0] && array->strides[0] == length * array->strides[1] : !row);
}

/* `_narrow` in observe/observer.py, which spares NumPy the zeros after the `used` numbers. */
static inline char quick_narrow(VecFloat numbers, int64_t used, PyObject *rows, int64_t row) {
    if (!has_row(rows, row, numbers.len) || used < 0 || used > numbers.len || used % 4 != 0) {
        PyErr_SetString(PyExc_ValueError, "An observation does not fit its array.");
        return 2;
    }
    typedef double Doubles __attribute__((vector_size(32), aligned(8)));
    typedef float Floats __attribute__((vector_size(16), aligned(4)));
    float *target = ((Array *)rows)->data + row * numbers.len;
    for (int64_t at = 0; at < used; at += 4) {
        *(Floats *)(target + at) = __builtin_convertvector(*(Doubles *)(numbers.items + at), Floats);
    }
    memset(target + used, 0, (numbers.len - used) * sizeof(float));
    return 1;
}

/* `_extend` in core/game.py. */
static inline char quick_extend(PyObject *bytes, CPyTagged byte) {
    Py_ssize_t size = PyByteArray_GET_SIZE(bytes);
    if (PyByteArray_Resize(bytes, size + 1) < 0) {
        return 2;
    }
    PyByteArray_AS_STRING(bytes)[size] = (char)(byte >> 1);
    return 1;
}

/* Without the global lock, a list may change under its reader. */
#ifndef Py_GIL_DISABLED

SHORTCUT int is_index_of(PyObject *list, CPyTagged index) {
    return CPyTagged_CheckShort(index) && index >> 1 < (size_t)Py_SIZE(list);
}

SHORTCUT PyObject *item_of(PyObject *list, size_t index) {
    PyObject *item = ((PyListObject *)list)->ob_item[index];
    if (item == NULL) {
        __builtin_unreachable();
    }
    return item;
}

SHORTCUT PyObject *quick_item(PyObject *list, CPyTagged index) {
    if (likely(is_index_of(list, index))) {
        return Py_NewRef(item_of(list, index >> 1));
    }
    return CPyList_GetItem(list, index);
}
#define CPyList_GetItem(list, index) quick_item(list, index)
#define CPyList_GetItemShort(list, index) quick_item(list, index)

SHORTCUT PyObject *quick_borrow(PyObject *list, CPyTagged index) {
    if (likely(is_index_of(list, index))) {
        return item_of(list, index >> 1);
    }
    return CPyList_GetItemBorrow(list, index);
}
#define CPyList_GetItemBorrow(list, index) quick_borrow(list, index)
#define CPyList_GetItemShortBorrow(list, index) quick_borrow(list, index)

SHORTCUT PyObject *quick_item_64(PyObject *list, int64_t index) {
    if (likely((uint64_t)index < (uint64_t)Py_SIZE(list))) {
        return Py_NewRef(item_of(list, index));
    }
    return CPyList_GetItemInt64(list, index);
}
#define CPyList_GetItemInt64(list, index) quick_item_64(list, index)

SHORTCUT PyObject *quick_borrow_64(PyObject *list, int64_t index) {
    if (likely((uint64_t)index < (uint64_t)Py_SIZE(list))) {
        return item_of(list, index);
    }
    return CPyList_GetItemInt64Borrow(list, index);
}
#define CPyList_GetItemInt64Borrow(list, index) quick_borrow_64(list, index)

#define FIRST_ROOM 12

/* Python would make room for 4 items, then 8, then 16. */
static __attribute__((noinline, unused)) int append_growing(PyObject *object, PyObject *item) {
    PyListObject *list = (PyListObject *)object;
    if (list->ob_item == NULL && list->allocated == 0) {
        list->ob_item = PyMem_New(PyObject *, FIRST_ROOM);
        list->allocated = list->ob_item == NULL ? 0 : FIRST_ROOM;
    }
    return PyList_Append(object, item);
}

SHORTCUT PyObject *quick_pop(PyObject *list) {
    Py_ssize_t size = Py_SIZE(list);
    if (unlikely(size == 0)) {
        return CPyList_PopLast(list);
    }
    Py_SET_SIZE(list, size - 1);
    return item_of(list, size - 1);
}
#define CPyList_PopLast(list) quick_pop(list)

SHORTCUT int quick_append(PyObject *list, PyObject *item) {
    Py_ssize_t size = Py_SIZE(list);
    if (((PyListObject *)list)->allocated <= size) {
        return append_growing(list, item);
    }
    ((PyListObject *)list)->ob_item[size] = Py_NewRef(item);
    Py_SET_SIZE(list, size + 1);
    return 0;
}
#define PyList_Append(list, item) quick_append(list, item)

#endif
