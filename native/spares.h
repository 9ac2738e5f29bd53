/* Keeps freed objects, lists and vecs for reuse, as a decision makes and frees a hundred of them.
 * It uses only what the headers of CPython and librt declare. The global interpreter lock guards it.
 */
#if !defined(Py_GIL_DISABLED) && !defined(Py_REF_DEBUG)

#define SPARE_SIZES 320  /* in words */
#define MOST_BYTES 32768 /* of each size */
#define MOST_LISTS 127
#define MOST_ROOM 80 /* in a list that is kept */

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
#define ASAN_UNPOISON_MEMORY_REGION(start, size)
#endif

/* A freed object's first word points to the spare before it. */
SHARED struct {
    void *last;
    size_t bytes;
} spare_objects[SPARE_SIZES];

SHARED struct {
    size_t count;
    PyObject *kept[MOST_LISTS];
} spare_lists;

FAST int has_spares(size_t size) {
    return size % sizeof(void *) == 0 && size / sizeof(void *) < SPARE_SIZES;
}

/* A new object whose fields are not set, or NULL. */
FAST PyObject *take_spare(PyTypeObject *type, size_t size) {
    size_t words = size / sizeof(void *);
    if (unlikely(!has_spares(size) || spare_objects[words].last == NULL)) {
        return NULL;
    }
    PyObject *object = spare_objects[words].last;
    ASAN_UNPOISON_MEMORY_REGION(object, size);
    memcpy(&spare_objects[words].last, object, sizeof(void *));
    spare_objects[words].bytes -= size;
    memset(object, 0, sizeof(void *)); /* or the link might pass for an immortal's count */
    Py_SET_TYPE(object, type);
    Py_SET_REFCNT(object, 1);
    return object;
}

FAST void keep_spare(PyObject *object, size_t size) {
    size_t words = size / sizeof(void *);
    if (unlikely(!has_spares(size) || spare_objects[words].bytes >= MOST_BYTES)) {
        PyObject_Free(object);
        return;
    }
    memcpy(object, &spare_objects[words].last, sizeof(void *));
    spare_objects[words].last = object;
    spare_objects[words].bytes += size;
    ASAN_POISON_MEMORY_REGION(object, size);
}

/* Knowing that the size is small, GCC would use `rep stos`, which is slow to start. */
FAST void *zeroed(void *start, size_t size) {
    __asm__("" : "+r"(size));
    return memset(start, 0, size);
}

/* Whether its objects have this size, and no header for the garbage collector. */
FAST int is_plain(PyTypeObject *type, size_t size) {
    return likely(type->tp_free == PyObject_Free && (size_t)type->tp_basicsize == size);
}

FAST PyObject *new_object(PyTypeObject *type, size_t size) {
    PyObject *object = is_plain(type, size) ? take_spare(type, size) : NULL;
    if (unlikely(object == NULL)) {
        return type->tp_alloc(type, 0);
    }
    Py_INCREF(type);
#pragma GCC unroll 48 /* or it would be a `rep stos` */
    for (size_t at = sizeof(PyObject); at < size; at += sizeof(void *)) {
        memset((char *)object + at, 0, sizeof(void *));
    }
    return object;
}

FAST void free_object(PyObject *object, size_t size) {
    if (is_plain(Py_TYPE(object), size)) {
        keep_spare(object, size);
    } else {
        Py_TYPE(object)->tp_free(object);
    }
}

/* The numbers of a `vec` of floats, or of 64-bit integers, are one object. */
#define NUMBERS_SIZE(room) (offsetof(VecFloatBufObject, items) + (size_t)(room) * sizeof(double))
#define NEW_VEC(name, Vec)                                                                       \
    SHARED Vec name(Py_ssize_t size, Py_ssize_t room) {                                          \
        int is_small = 0 < size && size == room && room < SPARE_SIZES;                           \
        PyObject *spare = is_small ? take_spare(Vec##Api.buf_type, NUMBERS_SIZE(room)) : NULL;   \
        if (unlikely(spare == NULL)) {                                                           \
            return Vec##Api.alloc(size, room);                                                   \
        }                                                                                        \
        Py_SET_SIZE(spare, room);                                                                \
        void *items = zeroed(((Vec##BufObject *)spare)->items, room * sizeof(double));           \
        return (Vec){.len = size, .items = items};                                               \
    }
NEW_VEC(new_floats, VecFloat)
NEW_VEC(new_integers, VecI64)

SHARED void dealloc(PyObject *object);

FAST void decref(PyObject *object) {
#if PY_VERSION_HEX >= 0x030C0000
    if (_Py_IsImmortal(object)) {
        return;
    }
#endif
    if (--object->ob_refcnt == 0) {
        dealloc(object);
    }
}

/* A spare list keeps its room. It is out of the garbage collector's sight, as a freed one is. */
SHARED void dealloc(PyObject *object) {
    static int depth;
    PyListObject *list = (PyListObject *)object;
    if (Py_IS_TYPE(object, VecFloatApi.buf_type) || Py_IS_TYPE(object, VecI64Api.buf_type)) {
        keep_spare(object, NUMBERS_SIZE(Py_SIZE(object)));
        return;
    }
    if (!PyList_CheckExact(object) || list->allocated > MOST_ROOM || depth >= TRASH_DEPTH) {
        _Py_Dealloc(object);
        return;
    }
    PyObject_GC_UnTrack(object);
    depth++;
    for (Py_ssize_t at = Py_SIZE(list) - 1; at >= 0; at--) {
        if (list->ob_item[at] != NULL) {
            decref(list->ob_item[at]);
        }
    }
    depth--;
    Py_SET_SIZE(list, 0);
    Py_SET_REFCNT(object, 1);
    if (spare_lists.count < MOST_LISTS) {
        spare_lists.kept[spare_lists.count++] = object;
    } else {
        Py_DECREF(object);
    }
}

SHARED PyObject *new_list(Py_ssize_t size) {
    size_t count = spare_lists.count;
    PyListObject *list = count == 0 ? NULL : (PyListObject *)spare_lists.kept[count - 1];
    if (unlikely(list == NULL || (size_t)size > (size_t)list->allocated)) {
        return PyList_New(size);
    }
    spare_lists.count--;
    for (Py_ssize_t at = 0; at < size; at++) {
        list->ob_item[at] = NULL;
    }
    Py_SET_SIZE(list, size);
    PyObject_GC_Track(list);
    return (PyObject *)list;
}

#undef Py_DECREF
#undef CPy_DECREF_NO_IMM
#define Py_DECREF(object) decref((PyObject *)(object))
#define CPy_DECREF_NO_IMM(object) Py_DECREF(object)
#define PyList_New(size) new_list(size)

#else
#define new_object(type, size) type->tp_alloc(type, 0)
#define free_object(object, size) Py_TYPE(object)->tp_free(object)
#define new_floats VecFloatApi.alloc
#define new_integers VecI64Api.alloc
#endif
