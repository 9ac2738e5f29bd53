/* Rules look up traits, marks and settings all the time, by names that are one object wherever
 * they appear. These find such a name as CPython would, and hand every other case to CPython. */
#if !defined(Py_GIL_DISABLED) && PY_VERSION_HEX < 0x030E0000

#define UNSURE (-1)

/* The hash that a str has stored, or UNSURE. */
SHORTCUT Py_hash_t stored_hash(PyObject *key) {
    return likely(PyUnicode_CheckExact(key)) ? ((PyASCIIObject *)key)->hash : UNSURE;
}

static __attribute__((noinline, unused)) int probe_set(PySetObject *set, PyObject *key, size_t hash) {
    size_t mask = set->mask, at = hash & mask;
    for (size_t perturb = hash;; perturb >>= 5, at = (at * 5 + 1 + perturb) & mask) {
        setentry *last = &set->table[at + 9 <= mask ? at + 9 : at];
        for (setentry *entry = &set->table[at]; entry <= last; entry++) {
            if (entry->key == NULL || entry->key == key) {
                return entry->key == key;
            }
            if ((size_t)entry->hash == hash) {
                return PySet_Contains((PyObject *)set, key);
            }
        }
    }
}

SHORTCUT int quick_contains(PyObject *object, PyObject *key) {
    PySetObject *set = (PySetObject *)object;
    Py_hash_t hash = stored_hash(key);
    if (unlikely(hash == UNSURE)) {
        return PySet_Contains(object, key);
    }
    return set->table[hash & set->mask].key == NULL ? 0 : probe_set(set, key, hash);
}
#define PySet_Contains(set, key) quick_contains(set, key)

/* The start of CPython's `_dictkeysobject`, from 3.11 to 3.13. */
typedef struct {
    Py_ssize_t references;
    uint8_t log2_size, log2_index_bytes, kind;
    uint32_t version;
    Py_ssize_t usable, entries;
    int8_t indices[];
} DictKeys;
typedef struct {
    PyObject *key, *value;
} DictEntry;
#define ONLY_STR_KEYS 1

/* 1 and a borrowed value if a small dict has the key, 0 if it has not, or else UNSURE. */
static inline int probe_dict(PyObject *dict, PyObject *key, PyObject **value) {
    Py_hash_t hash = stored_hash(key);
    DictKeys *keys = (DictKeys *)((PyDictObject *)dict)->ma_keys;
    if (!PyDict_CheckExact(dict) || hash == UNSURE || keys->kind != ONLY_STR_KEYS
        || keys->log2_size > 15) {
        return UNSURE;
    }
    DictEntry *entries = (DictEntry *)&keys->indices[(size_t)1 << keys->log2_index_bytes];
    size_t mask = ((size_t)1 << keys->log2_size) - 1, at = hash & mask;
    for (size_t perturb = hash;; at = (at * 5 + (perturb >>= 5) + 1) & mask) {
        int index = keys->log2_size > 7 ? ((int16_t *)keys->indices)[at] : keys->indices[at];
        if (index == -1) {
            return 0;
        }
        if (index >= 0) {
            DictEntry *entry = &entries[index];
            if (entry->key == key) {
                *value = entry->value;
                return 1;
            }
            if (((PyASCIIObject *)entry->key)->hash == hash) {
                return UNSURE;
            }
        }
    }
}

static __attribute__((noinline, unused)) int quick_has_key(PyObject *dict, PyObject *key) {
    PyObject *value;
    int found = probe_dict(dict, key, &value);
    return found == UNSURE ? PyDict_Contains(dict, key) : found;
}
#define PyDict_Contains(dict, key) quick_has_key(dict, key)

static __attribute__((noinline, unused)) PyObject *quick_get(
    PyObject *dict, PyObject *key, PyObject *fallback
) {
    PyObject *value = fallback;
    int found = probe_dict(dict, key, &value);
    return found == UNSURE ? CPyDict_Get(dict, key, fallback) : Py_NewRef(value);
}
#define CPyDict_Get(dict, key, fallback) quick_get(dict, key, fallback)
#define CPyDict_GetWithNone(dict, key) quick_get(dict, key, Py_None)

static __attribute__((noinline, unused)) PyObject *quick_value(PyObject *dict, PyObject *key) {
    PyObject *value;
    return probe_dict(dict, key, &value) == 1 ? Py_NewRef(value) : CPyDict_GetItem(dict, key);
}
#define CPyDict_GetItem(dict, key) quick_value(dict, key)

#define PyDict_Size(dict) PyDict_GET_SIZE(dict)

#endif
