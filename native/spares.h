/* Options, steps, attacks and short lists live for a moment, so the last few freed are kept to use
 * again. Like shortcuts.h, it changes only speed. */
#ifdef Py_GIL_DISABLED
#define quick_alloc(type, size) (type)->tp_alloc(type, 0)
#define quick_free(object, size) Py_TYPE(object)->tp_free(object)
#define quick_floats VecFloatApi.alloc
#define quick_i64s VecI64Api.alloc
#else

#define SIZES 40
#define SPARES 96
typedef struct {
    int count;
    void *blocks[SPARES];
} Spares;
__attribute__((weak)) Spares wargym_spares[SIZES];
__attribute__((weak)) Spares wargym_spare_lists;

SHORTCUT Spares *spares_for(PyTypeObject *type, size_t size) {
    int is_plain = type->tp_free == PyObject_Free && type->tp_alloc == PyType_GenericAlloc;
    int fits = (size_t)type->tp_basicsize == size && size / sizeof(void *) < SIZES;
    return is_plain && fits ? &wargym_spares[size / sizeof(void *)] : NULL;
}

SHORTCUT PyObject *quick_alloc(PyTypeObject *type, size_t size) {
    Spares *spares = spares_for(type, size);
    if (unlikely(spares == NULL || spares->count == 0)) {
        return type->tp_alloc(type, 0);
    }
    char *block = spares->blocks[--spares->count];
    _Pragma("GCC unroll 20") for (size_t at = sizeof(PyObject); at < size; at += 16) {
        memset(block + at, 0, size - at < 16 ? size - at : 16);
    }
    return PyObject_Init((PyObject *)block, type);
}

SHORTCUT void quick_free(PyObject *object, size_t size) {
    Spares *spares = spares_for(Py_TYPE(object), size);
    if (likely(spares != NULL && spares->count < SPARES)) {
        spares->blocks[spares->count++] = object;
    } else {
        Py_TYPE(object)->tp_free(object);
    }
}

/* A spare list is alive and empty, and has room for FIRST_ROOM items or a few times that. */
static __attribute__((noinline, unused)) PyObject *quick_list(Py_ssize_t size) {
    Spares *spares = &wargym_spare_lists;
    if (size < 0 || size > FIRST_ROOM || spares->count == 0) {
        return PyList_New(size);
    }
    PyListObject *list = spares->blocks[--spares->count];
    if (unlikely(Py_REFCNT(list) != 1 || Py_SIZE(list) != 0 || list->allocated < FIRST_ROOM)) {
        Py_DECREF(list); /* someone has found it through the collector */
        return PyList_New(size);
    }
    memset(list->ob_item, 0, FIRST_ROOM * sizeof(PyObject *));
    Py_SET_SIZE(list, size);
    return (PyObject *)list;
}
#define PyList_New(size) quick_list(size)

/* Out of line, so that the floats in a loop need not be saved round every reference. */
static __attribute__((noinline, unused)) void drop_last_reference(PyObject *object) {
    PyListObject *list = (PyListObject *)object;
    Spares *spares = &wargym_spare_lists;
    if (PyList_CheckExact(object) && FIRST_ROOM <= list->allocated && list->allocated <= 96) {
        while (Py_SIZE(list) > 0) {
            Py_SET_SIZE(list, Py_SIZE(list) - 1);
            Py_XDECREF(list->ob_item[Py_SIZE(list)]);
        }
        if (spares->count < SPARES) {
            spares->blocks[spares->count++] = list;
            return;
        }
    }
    Py_DECREF(object);
}

SHORTCUT void quick_decref(PyObject *object) {
    if (with_odds(Py_REFCNT(object) > 1, 0.99)) {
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
#undef Py_CLEAR
#define Py_CLEAR(place)                        \
    do {                                       \
        PyObject *held = (PyObject *)(place);  \
        if (held != NULL) {                    \
            (place) = NULL;                    \
            quick_decref(held);                \
        }                                      \
    } while (0)

/* A spare buffer of a vec is alive, and has room for 16, 64 or 256 numbers. */
#define SPARE_VECS(name, Vec, Buffer, api)                                                        \
    __attribute__((weak)) Spares wargym_spare_##name[3];                                          \
    static __attribute__((noinline, unused)) Vec quick_##name(Py_ssize_t size, Py_ssize_t room) { \
        if (size < 0 || room < size || room > 256) {                                              \
            return api.alloc(size, room);                                                         \
        }                                                                                         \
        int step = (room > 16) + (room > 64);                                                     \
        Spares *spares = &wargym_spare_##name[step];                                              \
        if (unlikely(spares->count == 0)) {                                                       \
            return api.alloc(size, 16 << 2 * step);                                               \
        }                                                                                         \
        Buffer *buffer = spares->blocks[--spares->count];                                         \
        memset(buffer->items, 0, size * sizeof(buffer->items[0]));                                \
        return (Vec){size, buffer->items};                                                        \
    }                                                                                             \
    static __attribute__((noinline, unused)) void drop_##name(Buffer *buffer) {                   \
        Py_ssize_t room = Py_SIZE(buffer);                                                        \
        int step = (room > 16) + (room > 64);                                                     \
        Spares *spares = &wargym_spare_##name[step];                                              \
        if (Py_REFCNT(buffer) == 1 && room == 16 << 2 * step && spares->count < SPARES) {         \
            spares->blocks[spares->count++] = buffer;                                             \
        } else {                                                                                  \
            Py_DECREF(buffer);                                                                    \
        }                                                                                         \
    }
SPARE_VECS(floats, VecFloat, VecFloatBufObject, VecFloatApi)
SPARE_VECS(i64s, VecI64, VecI64BufObject, VecI64Api)

#define DROP_VEC(vec, buffer, drop)                    \
    do {                                               \
        if ((vec).items && Py_REFCNT(buffer) > 1) {    \
            quick_decref((PyObject *)(buffer));        \
        } else if ((vec).items) {                      \
            drop(buffer);                              \
        }                                              \
    } while (0)
#undef VEC_FLOAT_DECREF
#undef VEC_I64_DECREF
#define VEC_FLOAT_DECREF(vec) DROP_VEC(vec, VEC_FLOAT_BUF(vec), drop_floats)
#define VEC_I64_DECREF(vec) DROP_VEC(vec, VEC_I64_BUF(vec), drop_i64s)

/* The engine's objects nest only a few deep, unless through containers that guard themselves. */
#undef CPy_TRASHCAN_BEGIN
#undef CPy_TRASHCAN_END
#define CPy_TRASHCAN_BEGIN(object, dealloc) {
#define CPy_TRASHCAN_END(object) }

#endif
