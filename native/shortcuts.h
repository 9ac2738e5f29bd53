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
#endif
#endif
RARE(CPy_AddTraceback);
RARE(CPy_AttributeError);
RARE(CPy_TypeErrorTraceback);
RARE(CPyTagged_DecRef);
RARE(CPyTagged_IncRef);
RARE(CPyTagged_IsLt_);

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

/* Without the global lock, lists and sets may change under a reader. */
#ifdef Py_GIL_DISABLED
#define quick_alloc(type) (type)->tp_alloc(type, 0)
#define quick_free(object) Py_TYPE(object)->tp_free(object)
#else

/* Options, steps and attacks live for a moment, so the last few freed are kept to use again. */
#define SIZES 32
#define SPARES 96
typedef struct {
    int count;
    void *blocks[SPARES];
} Spares;
__attribute__((weak)) Spares wargym_spares[SIZES];

SHORTCUT Spares *spares_for(PyTypeObject *type) {
    size_t words = (size_t)type->tp_basicsize / sizeof(void *);
    int is_plain = type->tp_free == PyObject_Free && type->tp_alloc == PyType_GenericAlloc;
    return is_plain && words < SIZES && type->tp_itemsize == 0 ? &wargym_spares[words] : NULL;
}

static inline PyObject *quick_alloc(PyTypeObject *type) {
    Spares *spares = spares_for(type);
    if (unlikely(spares == NULL || spares->count == 0)) {
        return type->tp_alloc(type, 0);
    }
    void *block = spares->blocks[--spares->count];
    memset(block, 0, type->tp_basicsize);
    return PyObject_Init((PyObject *)block, type);
}

static inline void quick_free(PyObject *object) {
    Spares *spares = spares_for(Py_TYPE(object));
    if (likely(spares != NULL && spares->count < SPARES)) {
        spares->blocks[spares->count++] = object;
    } else {
        Py_TYPE(object)->tp_free(object);
    }
}

/* Out of line, so that the floats in a loop need not be saved round every reference. */
static __attribute__((noinline, cold, unused)) void drop_last_reference(PyObject *object) {
    Py_DECREF(object);
}

SHORTCUT void quick_decref(PyObject *object) {
    if (likely(Py_REFCNT(object) > 1)) {
#if PY_VERSION_HEX < 0x030C0000
        object->ob_refcnt--;
#else
        Py_DECREF(object);
#endif
    } else {
        drop_last_reference(object);
    }
}
#undef CPy_DECREF
#define CPy_DECREF(object) quick_decref((PyObject *)(object))

/* The engine's objects nest only through lists, which guard against deep recursion themselves. */
#undef CPy_TRASHCAN_BEGIN
#undef CPy_TRASHCAN_END
#define CPy_TRASHCAN_BEGIN(object, dealloc) {
#define CPy_TRASHCAN_END(object) }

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
#define PyDict_Size(dict) PyDict_GET_SIZE(dict)

/* Most of the traits that rules ask for are absent, which a small set's hashes show at once. */
static inline int quick_contains(PyObject *set, PyObject *key) {
    if (likely(PyUnicode_CheckExact(key) && ((PyASCIIObject *)key)->hash != -1)) {
        Py_hash_t hash = ((PyASCIIObject *)key)->hash;
        PySetObject *words = (PySetObject *)set;
        setentry *first = &words->table[(size_t)hash & (size_t)words->mask];
        if (first->key == NULL || first->key == key) {
            return first->key == key;
        }
        if (words->mask == PySet_MINSIZE - 1) {
            int alike = 0;
            for (int at = 0; at < PySet_MINSIZE; at++) {
                alike |= words->table[at].hash == hash;
            }
            if (!alike) {
                return 0;
            }
        }
    }
    return PySet_Contains(set, key);
}
#define PySet_Contains(set, key) quick_contains(set, key)

#endif
