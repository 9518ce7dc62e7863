/* The wrapped array's common cases, in its type's slots.
 *
 * Each function here only guards and forwards, as the first lines of the Python method do. Anything
 * else, and any error, goes to that method. The class's dictionary stays as it is, so that a
 * compiler that reads Python finds the same code.
 */
#include "accelerator.h"

PyTypeObject *Array, *Dispatcher;
struct offsets offsets;
struct names names;

/* Python's own slots, which call the methods. */
static PyNumberMethods python_number;
static PyMappingMethods python_mapping;
static richcmpfunc python_compare;

/* Looking things up. After an error, each says no. What is borrowed from a dispatcher has to be
 * used before any Python code runs. */

static int is_among(void *x, PyObject *set) { return set && PySet_Contains(set, x) == 1; }

static int has_elements(PyObject *native) {
    PyObject *size = PyObject_GetAttr(native, names.nbytes);
    int has_some = size && PyLong_CheckExact(size) && PyObject_IsTrue(size);
    Py_XDECREF(size);
    return has_some;
}

long rank_of(PyObject *native) {
    PyObject *ndim = PyObject_GetAttr(native, names.ndim);
    long rank = ndim ? PyLong_AsLong(ndim) : -1;
    Py_XDECREF(ndim);
    return rank;
}

static int has_dtype_among(PyObject *native, PyObject *dtypes) {
    PyObject *dtype = Py_XNewRef(dtypes) ? PyObject_GetAttr(native, names.dtype) : NULL;
    int found = dtype && is_among(dtype, dtypes);
    Py_XDECREF(dtype);
    Py_XDECREF(dtypes);
    return found;
}

static PyObject *entry(PyObject *table, PyObject *key) {
    return table && PyDict_Check(table) ? PyDict_GetItemWithError(table, key) : NULL;
}

/* The memory of arrays that have just gone, as Python keeps that of its tuples. */
static PyObject *spares[16];
static size_t spare_count;

static PyObject *new_array(void) {
    if (!spare_count) return Array->tp_alloc(Array, 0);
    PyObject *result = PyObject_Init(spares[--spare_count], Array);
    PyObject_GC_Track(result);
    return result;
}

/* It takes over the reference to `native`, which may be NULL. */
PyObject *hold(PyObject *dispatcher, PyObject *native) {
    PyObject *result = native ? new_array() : NULL;
    if (!result) {
        Py_XDECREF(native);
        return NULL;
    }
    OWN(result) = native;
    DISPATCHER(result) = Py_NewRef(dispatcher);
    return result;
}

/* Python's own searches the class for what there is to clear, which takes as long as `x[1]`. */
static void destroy(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    Py_TRASHCAN_BEGIN(self, destroy)
    PyObject_ClearWeakRefs(self);
    Py_CLEAR(OWN(self));
    Py_CLEAR(FIELD(self, _link));
    Py_CLEAR(DISPATCHER(self));
    if (type == Array && spare_count < Py_ARRAY_LENGTH(spares)) spares[spare_count++] = self;
    else type->tp_free(self);
    Py_DECREF(type);
    Py_TRASHCAN_END
}

/* One call's references. Another thread may replace an array's own while a library computes. */
typedef struct {
    PyObject *dispatcher, *x, *y;
    uintptr_t span[2]; /* of `x`, once it is found */
} Call;

static int opened(Call *call, PyObject *self) {
    if (!Py_IS_TYPE(self, Array) || !DISPATCHER(self) || !native_of(self, DISPATCHER(self)) ||
        !PyObject_TypeCheck(DISPATCHER(self), Dispatcher))
        return 0;
    *call = (Call){Py_NewRef(DISPATCHER(self)), Py_NewRef(OWN(self)), NULL};
    return 1;
}

static int with_operand(Call *call, PyObject *other) {
    int is_number = PyFloat_CheckExact(other) || PyLong_CheckExact(other);
    call->y = Py_XNewRef(is_number ? other : native_of(other, call->dispatcher));
    return call->y != NULL;
}

static PyObject *closed(Call *call, PyObject *result) {
    Py_DECREF(call->dispatcher);
    Py_DECREF(call->x);
    Py_XDECREF(call->y);
    return result;
}

/* Operators */

static PyObject *called(PyObject *table, PyObject *name, PyObject *x, PyObject *y) {
    PyObject *args[] = {x, y}, *function = Py_XNewRef(entry(table, name));
    PyObject *result = function ? PyObject_Vectorcall(function, args, y ? 2 : 1, NULL) : NULL;
    Py_XDECREF(function);
    return result;
}

/* The function of this name, for an array and perhaps another operand. NULL if it declines. */
static PyObject *computed(PyObject *name, PyObject *self, PyObject *other, int is_reflected) {
    Call c;
    if (!opened(&c, self)) return NULL;
    if (other && !with_operand(&c, other)) return closed(&c, NULL);
    PyObject *first = is_reflected ? c.y : c.x, *second = is_reflected ? c.x : c.y;
    PyObject *result = called(FIELD(c.dispatcher, functions), name, first, second);
    return closed(&c, hold(c.dispatcher, result));
}

/* Whether `b` is of a subclass with a reflected method of its own, which then comes first. */
static int overrides(PyObject *a, PyObject *b, PyObject *name) {
    if (!PyType_IsSubtype(Py_TYPE(b), Py_TYPE(a))) return 0;
    PyObject *inherited = PyObject_GetAttr((PyObject *)Py_TYPE(a), name);
    PyObject *own = inherited ? PyObject_GetAttr((PyObject *)Py_TYPE(b), name) : NULL;
    Py_XDECREF(inherited);
    Py_XDECREF(own);
    return own != inherited;
}

/* Python's own slot does nothing once it has been replaced, so this follows its rules. */
static PyObject *by_methods(PyObject *a, PyObject *b, int is_left, int is_right, PyObject *name,
                            PyObject *reflected) {
    is_right = is_right && !Py_IS_TYPE(a, Py_TYPE(b));
    int is_right_first = is_left && is_right && overrides(a, b, reflected);
    if (PyErr_Occurred()) return NULL;
    int turns[] = {is_right_first, is_left, is_right && !is_right_first};
    for (int turn = 0; turn < 3; turn++) {
        if (!turns[turn]) continue;
        PyObject *result = turn == 1 ? PyObject_CallMethodOneArg(a, name, b)
                                     : PyObject_CallMethodOneArg(b, reflected, a);
        if (result != Py_NotImplemented) return result;
        Py_DECREF(result);
    }
    Py_RETURN_NOTIMPLEMENTED;
}

static PyObject *updated(PyObject *name, PyObject *self, PyObject *other) {
    Call c;
    if (!opened(&c, self)) return NULL;
    PyObject *done = with_operand(&c, other) ? called(FIELD(c.dispatcher, updates), name, c.x, c.y)
                                             : NULL;
    Py_XDECREF(done);
    return closed(&c, done == Py_True ? Py_NewRef(self) : NULL);
}

#define HAS_SLOT(x, slot, function) \
    (Py_TYPE(x)->tp_as_number && (void *)Py_TYPE(x)->tp_as_number->slot == (void *)(function))

/* By the slot, the stem of the methods' names, and the standard's function. */
#define OPERATORS(X) \
    X(add, add, add) X(and, and, bitwise_and) X(floor_divide, floordiv, floor_divide) \
    X(lshift, lshift, bitwise_left_shift) X(matrix_multiply, matmul, matmul) \
    X(multiply, mul, multiply) X(or, or, bitwise_or) X(remainder, mod, remainder) \
    X(rshift, rshift, bitwise_right_shift) X(subtract, sub, subtract) \
    X(true_divide, truediv, divide) X(xor, xor, bitwise_xor)

#define BINARY(slot, installed) \
    static PyObject *slot##_names[3]; \
    static PyObject *slot##_of(PyObject *a, PyObject *b) { \
        PyObject *result = NULL, **n = slot##_names; \
        if (Py_IS_TYPE(a, Array)) result = computed(n[0], a, b, 0); \
        else result = computed(n[0], b, a, 1); \
        if (is_settled(result)) return result; \
        return by_methods(a, b, HAS_SLOT(a, nb_##slot, installed), \
                          HAS_SLOT(b, nb_##slot, installed), n[1], n[2]); \
    }

/* An error in an update is not tried again, since it may have changed the array. */
#define OPERATOR(slot, stem, function) \
    BINARY(slot, slot##_of) \
    static PyObject *slot##_in_place(PyObject *a, PyObject *b) { \
        PyObject *result = updated(slot##_names[0], a, b); \
        return result || PyErr_Occurred() ? result : python_number.nb_inplace_##slot(a, b); \
    }
OPERATORS(OPERATOR)

static PyObject *power(PyObject *a, PyObject *b, PyObject *modulus);
BINARY(power, power)
static PyObject *power(PyObject *a, PyObject *b, PyObject *modulus) {
    return modulus == Py_None ? power_of(a, b) : Py_NewRef(Py_NotImplemented);
}

#define UNARY(slot, function) \
    static PyObject *slot##_of(PyObject *self) { \
        PyObject *result = computed(names.function, self, NULL, 0); \
        return is_settled(result) ? result : python_number.nb_##slot(self); \
    }
UNARY(absolute, abs) UNARY(invert, bitwise_invert) UNARY(negative, negative)

static PyObject *compare(PyObject *self, PyObject *other, int operation) {
    PyObject *functions[] = {names.less,      names.less_equal, names.equal,
                             names.not_equal, names.greater,    names.greater_equal};
    PyObject *result = computed(functions[operation], self, other, 0);
    return is_settled(result) ? result : python_compare(self, other, operation);
}

/* Conversion */

static PyObject *of_scalar(PyObject *self, PyObject *(*convert)(PyObject *)) {
    Call c;
    if (!opened(&c, self)) return NULL;
    int is_scalar = is_among(Py_TYPE(c.x), FIELD(c.dispatcher, scalar_types));
    return closed(&c, is_scalar ? convert(c.x) : NULL);
}

static PyObject *as_float(PyObject *self) {
    PyObject *result = of_scalar(self, PyNumber_Float);
    return is_settled(result) ? result : python_number.nb_float(self);
}

static PyObject *truth(PyObject *x) {
    int is_true = PyObject_IsTrue(x);
    return is_true < 0 ? NULL : PyBool_FromLong(is_true);
}

static int as_bool(PyObject *self) {
    PyObject *result = of_scalar(self, truth);
    if (!is_settled(result)) return python_number.nb_bool(self);
    Py_XDECREF(result);
    return result ? result == Py_True : -1;
}

/* Indexing */

static int is_basic(PyObject *key, PyObject *types) {
    if (!PyTuple_CheckExact(key)) return is_among(Py_TYPE(key), types);
    if (PyTuple_GET_SIZE(key) != 2) return 0;
    PyObject *first = PyTuple_GET_ITEM(key, 0), *second = PyTuple_GET_ITEM(key, 1);
    return is_among(Py_TYPE(second), types) &&
           (first == Py_Ellipsis || is_among(Py_TYPE(first), types));
}

static int is_plain_key(Call *c, PyObject *key) {
    if (is_basic(key, FIELD(c->dispatcher, keys))) return 1;
    if (!is_basic(key, FIELD(c->dispatcher, view_keys))) return 0;
    int integers = PyLong_CheckExact(key);
    for (int i = 0; PyTuple_CheckExact(key) && i < 2; i++)
        integers += PyLong_CheckExact(PyTuple_GET_ITEM(key, i));
    return !integers || integers < rank_of(c->x);
}

static int is_array_key(PyObject *key, PyObject *dispatcher) {
    return is_plain(key, dispatcher) &&
           has_dtype_among(key, FIELD(dispatcher, array_keys)) && rank_of(key) > 0;
}

static PyObject *read_item(PyObject *self, PyObject *key) {
    Call c;
    if (!opened(&c, self)) return NULL;
    if (!is_plain(c.x, c.dispatcher)) return closed(&c, NULL);
    c.y = Py_XNewRef(native_of(key, c.dispatcher));
    int is_direct =
        c.y ? is_array_key(c.y, c.dispatcher) && has_elements(c.x) : is_plain_key(&c, key);
    if (!is_direct) return closed(&c, NULL);
    return closed(&c, hold(c.dispatcher, PyObject_GetItem(c.x, c.y ? c.y : key)));
}

static PyObject *get_item(PyObject *self, PyObject *key) {
    PyObject *result = read_item(self, key);
    return is_settled(result) ? result : python_mapping.mp_subscript(self, key);
}

/* Whether it has found where the memory of `x` starts and ends. */
static int find_span(PyObject *x, uintptr_t span[2]) {
    Py_buffer view;
    if (PyObject_GetBuffer(x, &view, PyBUF_STRIDES) < 0) return 0;
    span[0] = (uintptr_t)view.buf, span[1] = span[0] + view.itemsize;
    for (int axis = 0; view.len && axis < view.ndim; axis++)
        span[view.strides[axis] > 0] += view.strides[axis] * (view.shape[axis] - 1);
    PyBuffer_Release(&view);
    return 1;
}

/* Whether it is a plain array with other memory than the one that is written. */
static int is_apart(Call *c, PyObject *other) {
    uintptr_t *a = c->span, b[2];
    return FIELD(c->dispatcher, has_buffers) == Py_True && is_plain(other, c->dispatcher) &&
           (a[1] || find_span(c->x, a)) && find_span(other, b) && (a[1] <= b[0] || b[1] <= a[0]);
}

static int is_plain_value(Call *c) {
    PyObject *dtypes = entry(FIELD(c->dispatcher, assignable), (PyObject *)Py_TYPE(c->y));
    if (dtypes) return has_dtype_among(c->x, dtypes);
    if (PyErr_Occurred() || !is_apart(c, c->y)) return 0;
    PyObject *wanted = PyObject_GetAttr(c->x, names.dtype);
    PyObject *given = wanted ? PyObject_GetAttr(c->y, names.dtype) : NULL;
    Py_XDECREF(wanted);
    Py_XDECREF(given);
    return given && given == wanted;
}

/* Py_True if it has written, and otherwise Py_False or NULL. The key and the value are native. */
static PyObject *written(Call *c, PyObject *key) {
    int is_direct = is_plain(c->x, c->dispatcher) &&
                    (is_basic(key, FIELD(c->dispatcher, keys)) ||
                     (is_apart(c, key) && is_array_key(key, c->dispatcher))) &&
                    is_plain_value(c);
    if (PyErr_Occurred()) return NULL;
    if (is_direct) return PyObject_SetItem(c->x, key, c->y) < 0 ? NULL : Py_NewRef(Py_True);
    PyObject *args[] = {c->x, key, c->y}, *write = Py_XNewRef(FIELD(c->dispatcher, write));
    PyObject *done = write ? PyObject_Vectorcall(write, args, 3, NULL) : NULL;
    Py_XDECREF(write);
    return done;
}

static PyObject *native_if_wrapped(PyObject *x, PyObject *dispatcher) {
    PyObject *native = native_of(x, dispatcher);
    return Py_NewRef(native ? native : x);
}

static int set_item(PyObject *self, PyObject *key, PyObject *value) {
    Call c;
    if (value && opened(&c, self)) {
        c.y = native_if_wrapped(value, c.dispatcher);
        PyObject *own_key = native_if_wrapped(key, c.dispatcher);
        PyObject *done = closed(&c, written(&c, own_key));
        Py_DECREF(own_key);
        Py_XDECREF(done);
        if (done == Py_True) return 0;
        if (!done && is_settled(done)) return -1;
    }
    return python_mapping.mp_ass_subscript(self, key, value);
}

/* Attributes. A property with a field after its own, for the name that it forwards. */

#define FORWARDED(self) (*(PyObject **)((char *)(self) + PyProperty_Type.tp_basicsize))

static PyObject *attribute(PyObject *name, PyObject *self) {
    Call c;
    if (!name || !self || !opened(&c, self)) return NULL;
    if (name == names.dtype) return closed(&c, PyObject_GetAttr(c.x, name));
    if (name == names.T) {
        int is_matrix = is_plain(c.x, c.dispatcher) && rank_of(c.x) == 2;
        return closed(&c, is_matrix ? hold(c.dispatcher, PyObject_GetAttr(c.x, name)) : NULL);
    }
    if (FIELD(c.dispatcher, has_plain_shapes) != Py_True) return closed(&c, NULL);
    PyObject *found = PyObject_GetAttr(c.x, name);
    if (found && name == names.shape && !PyTuple_CheckExact(found))
        Py_SETREF(found, PySequence_Tuple(found));
    return closed(&c, found);
}

static PyObject *get_attribute(PyObject *self, PyObject *array, PyObject *type) {
    PyObject *result = attribute(FORWARDED(self), array);
    return is_settled(result) ? result : PyProperty_Type.tp_descr_get(self, array, type);
}

static PyObject *forward(PyObject *self, PyObject *name) {
    PyObject *known[] = {names.dtype, names.ndim, names.shape, names.T};
    for (int i = 0; i < 4; i++)
        if (name == known[i]) FORWARDED(self) = name; /* `names` keeps it alive */
    return Py_NewRef(self);
}

static PyMethodDef attribute_methods[] = {{"forwarding", forward, METH_O, NULL}, {NULL}};

PyTypeObject Attribute = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "Attribute",
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .tp_descr_get = get_attribute,
    .tp_methods = attribute_methods,
};

/* Installing */

static Py_ssize_t offset_of(PyObject *cls, const char *name) {
    PyObject *member = PyObject_GetAttrString(cls, name);
    Py_ssize_t offset = -1;
    if (member && Py_IS_TYPE(member, &PyMemberDescr_Type))
        offset = ((PyMemberDescrObject *)member)->d_member->offset;
    else if (member)
        PyErr_Format(PyExc_TypeError, "%s must be one of the class's __slots__.", name);
    Py_XDECREF(member);
    return offset;
}

int name_operators(void) {
#define NAME_OPERATOR(slot, stem, function) \
    if (!(slot##_names[0] = PyUnicode_InternFromString(#function)) || \
        !(slot##_names[1] = PyUnicode_InternFromString("__" #stem "__")) || \
        !(slot##_names[2] = PyUnicode_InternFromString("__r" #stem "__"))) \
        return -1;
    OPERATORS(NAME_OPERATOR)
    NAME_OPERATOR(power, pow, pow)
    return 0;
}

/* A subclass gets the binary operators too, since Python's rules compare the two sides' slots. */
PyObject *install_operators(PyObject *module, PyObject *cls) {
    if (!Array || !PyType_Check(cls) || !PyType_IsSubtype((PyTypeObject *)cls, Array))
        return PyErr_Format(PyExc_TypeError, "%R is no class of wrapped arrays.", cls);
    PyNumberMethods *number = ((PyTypeObject *)cls)->tp_as_number;
#define INSTALL_BINARY(slot, stem, function) number->nb_##slot = slot##_of;
    OPERATORS(INSTALL_BINARY)
    number->nb_power = power;
    Py_RETURN_NONE;
}

/* install(the wrapped array's class, the dispatcher's) */
PyObject *install(PyObject *module, PyObject *args) {
    PyObject *cls, *dispatcher;
    if (!PyArg_ParseTuple(args, "O!O!", &PyType_Type, &cls, &PyType_Type, &dispatcher)) return NULL;
    if (!PyType_HasFeature((PyTypeObject *)cls, Py_TPFLAGS_HEAPTYPE) || (PyObject *)Array == cls)
        return PyErr_Format(PyExc_TypeError, "It needs a new Python class, not %R.", cls);
#define FIND_IN(owner, name) \
    if ((offsets.name = offset_of(owner, #name)) < 0) return NULL;
#define FIND_SETTING(name) FIND_IN(dispatcher, name)
    SETTINGS(FIND_SETTING)
    FIND_IN(cls, _dispatcher) FIND_IN(cls, _link) FIND_IN(cls, _own)
    Array = (PyTypeObject *)Py_NewRef(cls), Dispatcher = (PyTypeObject *)Py_NewRef(dispatcher);
    PyNumberMethods *number = Array->tp_as_number;
    python_number = *number, python_mapping = *Array->tp_as_mapping;
    python_compare = Array->tp_richcompare;

#define INSTALL_IN_PLACE(slot, stem, function) number->nb_inplace_##slot = slot##_in_place;
    OPERATORS(INSTALL_IN_PLACE)
    number->nb_absolute = absolute_of, number->nb_invert = invert_of;
    number->nb_negative = negative_of, number->nb_float = as_float, number->nb_bool = as_bool;
    Array->tp_as_mapping->mp_subscript = get_item;
    Array->tp_as_mapping->mp_ass_subscript = set_item;
    Array->tp_richcompare = compare, Array->tp_dealloc = destroy;
    return install_operators(module, cls);
}
