/* Inline versions of the calls that mypyc's C makes most, for GCC and Clang. Each handles the usual
 * case, with every check, and hands all others to the call that it stands for. They use only what
 * the headers of CPython, mypyc and librt declare, so a change there fails the build.
 */
#define FAST static inline __attribute__((always_inline))

/* Every bundle defines it, and the linker keeps one. */
#define SHARED __attribute__((weak, visibility("hidden")))

/* What leads only to these is laid out apart, and leaves the cache to the code that runs. */
#define RARE(function) extern __typeof__(function) function __attribute__((cold))
RARE(CPy_AddTraceback);
RARE(CPy_AttributeError);
RARE(CPy_TypeErrorTraceback);

#define ASSUME(fact) (void)((fact) || (__builtin_unreachable(), 0))

/* Knowing that it is alive, the compiler can cancel a reference that is dropped again at once. */
#undef CPy_INCREF
#define CPy_INCREF(object) (ASSUME(Py_REFCNT(object) != 0), Py_INCREF(object))

/* `first < second ? first : second` and the like, which x86 has an instruction for. */
#ifdef __SSE2__
#define EXTREME(name, sign, instruction)                                    \
    FAST double name(double first, double second) {                         \
        if (__builtin_constant_p(first sign second)) {                      \
            return first sign second ? first : second;                      \
        }                                                                   \
        __asm__(instruction " %1, %0" : "+x"(first) : "x"(second));         \
        return first;                                                       \
    }
#else
#define EXTREME(name, sign, instruction) \
    FAST double name(double first, double second) { return first sign second ? first : second; }
#endif
EXTREME(fast_min, <, "minsd")
EXTREME(fast_max, >, "maxsd")

FAST double fast_sqrt(double x) {
    if (unlikely(x < 0.0)) {
        return CPyFloat_Sqrt(x);
    }
    double root = __builtin_sqrt(x);
    ASSUME(root != CPY_FLOAT_ERROR);
    return root;
}
#define CPyFloat_Sqrt(x) fast_sqrt(x)

FAST double fast_float_of_int(CPyTagged x) {
    return likely(CPyTagged_CheckShort(x)) ? CPyTagged_ShortAsSsize_t(x) : CPyFloat_FromTagged(x);
}
#define CPyFloat_FromTagged(x) fast_float_of_int(x)

/* Whether its whole part fits any integer. NaN's does not. */
FAST int is_modest(double x) {
    return __builtin_fabs(x) < 1e9;
}

FAST CPyTagged fast_int_of_float(double x) {
    return likely(is_modest(x)) ? (CPyTagged)(Py_ssize_t)x << 1 : CPyTagged_FromFloat(x);
}
#define CPyTagged_FromFloat(x) fast_int_of_float(x)

FAST double fast_unbox_float(PyObject *x) {
    return likely(PyFloat_CheckExact(x)) ? PyFloat_AS_DOUBLE(x) : PyFloat_AsDouble(x);
}
#define PyFloat_AsDouble(x) fast_unbox_float(x)

FAST char fast_same_text(PyObject *text, PyObject *other, Py_ssize_t length) {
    return text == other
        || (PyUnicode_GET_LENGTH(text) == length && CPyStr_EqualLiteral(text, other, length));
}
#define CPyStr_EqualLiteral(text, literal, length) fast_same_text(text, literal, length)

/* Without the global lock, a list may change under its reader. */
#ifndef Py_GIL_DISABLED

FAST int is_index_of(PyObject *list, CPyTagged index) {
    return CPyTagged_CheckShort(index) && index >> 1 < (size_t)PyList_GET_SIZE(list);
}

FAST PyObject *fast_item(PyObject *list, CPyTagged index) {
    return likely(is_index_of(list, index)) ? Py_NewRef(PyList_GET_ITEM(list, index >> 1))
                                            : CPyList_GetItem(list, index);
}
#define CPyList_GetItem(list, index) fast_item(list, index)
#define CPyList_GetItemShort(list, index) fast_item(list, index)

FAST PyObject *fast_borrow(PyObject *list, CPyTagged index) {
    return likely(is_index_of(list, index)) ? PyList_GET_ITEM(list, index >> 1)
                                            : CPyList_GetItemBorrow(list, index);
}
#define CPyList_GetItemBorrow(list, index) fast_borrow(list, index)
#define CPyList_GetItemShortBorrow(list, index) fast_borrow(list, index)

FAST PyObject *fast_item_64(PyObject *list, int64_t index) {
    return likely((uint64_t)index < (uint64_t)PyList_GET_SIZE(list))
        ? Py_NewRef(PyList_GET_ITEM(list, index))
        : CPyList_GetItemInt64(list, index);
}
#define CPyList_GetItemInt64(list, index) fast_item_64(list, index)

FAST PyObject *fast_borrow_64(PyObject *list, int64_t index) {
    return likely((uint64_t)index < (uint64_t)PyList_GET_SIZE(list))
        ? PyList_GET_ITEM(list, index)
        : CPyList_GetItemInt64Borrow(list, index);
}
#define CPyList_GetItemInt64Borrow(list, index) fast_borrow_64(list, index)

FAST int fast_append(PyObject *list, PyObject *item) {
    Py_ssize_t size = PyList_GET_SIZE(list);
    if (((PyListObject *)list)->allocated <= size) {
        return PyList_Append(list, item);
    }
    Py_SET_SIZE(list, size + 1);
    PyList_SET_ITEM(list, size, Py_NewRef(item));
    return 0;
}
#define PyList_Append(list, item) fast_append(list, item)

/* It keeps the list's room, which the engine's stacks soon need again. */
FAST PyObject *fast_pop(PyObject *list) {
    Py_ssize_t size = PyList_GET_SIZE(list);
    if (unlikely(size == 0)) {
        return CPyList_PopLast(list);
    }
    PyObject *last = PyList_GET_ITEM(list, size - 1);
    Py_SET_SIZE(list, size - 1);
    return last;
}
#define CPyList_PopLast(list) fast_pop(list)

FAST Py_ssize_t fast_dict_size(PyObject *dict) {
    return likely(PyDict_Check(dict)) ? PyDict_GET_SIZE(dict) : PyDict_Size(dict);
}
#define PyDict_Size(dict) fast_dict_size(dict)

/* Whether a frozen set has a word never changes, and rules ask about the same few traits all game.
 * An answer holds on to both, so that nothing else can come to have their addresses.
 */
#define ANSWER_BITS 10
typedef struct {
    PyObject *set, *word;
    int is_in;
} Answer;
SHARED Answer answers[1 << ANSWER_BITS];

SHARED int look_up(PyObject *set, PyObject *word, Answer *answer) {
    int is_in = PySet_Contains(set, word);
    if (is_in >= 0 && PyUnicode_CheckExact(word)) {
        Answer old = *answer;
        *answer = (Answer){Py_NewRef(set), Py_NewRef(word), is_in};
        Py_XDECREF(old.set);
        Py_XDECREF(old.word);
    }
    return is_in;
}

FAST int fast_contains(PyObject *set, PyObject *word) {
    if (!PyFrozenSet_CheckExact(set)) {
        return PySet_Contains(set, word);
    }
    uint64_t mixed = ((uint64_t)(uintptr_t)set * 3 + (uintptr_t)word) * 0x9E3779B97F4A7C15u;
    Answer *answer = &answers[mixed >> (64 - ANSWER_BITS)];
    return likely(answer->set == set && answer->word == word) ? answer->is_in
                                                              : look_up(set, word, answer);
}
#define PySet_Contains(set, word) fast_contains(set, word)

#endif
