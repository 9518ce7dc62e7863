/* A namespace's function: it hands arguments of plain types to the library's `own`.
 *
 * With a dispatcher, it unwraps arrays and wraps the one result. Any other call, and any that
 * fails, goes to the Python function `general`.
 */
#include "accelerator.h"

#define MOST_ARGUMENTS 8

typedef struct {
    PyObject_HEAD
    vectorcallfunc vectorcall;
    PyObject *dict, *weak_references;
    PyObject *dispatcher, *own, *general, *keywords, *plain_types;
    PyObject *leading_type; /* of the first argument and of no other, or None */
    Py_ssize_t least, most; /* positional arguments */
    int takes_sequences, gives_view, gives_argument;
} AdapterObject;

static int is_plain_argument(AdapterObject *self, PyObject *x) {
    return PySet_Contains(self->plain_types, (PyObject *)Py_TYPE(x)) == 1;
}

/* A list or a tuple of plain arguments, or of wrapped arrays. */
static PyObject *unwrapped_items(AdapterObject *self, PyObject *items) {
    Py_ssize_t count = PySequence_Fast_GET_SIZE(items), plain = 0;
    while (plain < PySequence_Fast_GET_SIZE(items) &&
           is_plain_argument(self, PySequence_Fast_GET_ITEM(items, plain)))
        plain++;
    if (plain == count || PyErr_Occurred()) return plain == count ? Py_NewRef(items) : NULL;
    PyObject *found = PyTuple_New(count);
    if (found && PySequence_Fast_GET_SIZE(items) != count) Py_CLEAR(found); /* by a collection */
    for (Py_ssize_t i = 0; found && i < count; i++) {
        PyObject *native = native_of(PySequence_Fast_GET_ITEM(items, i), self->dispatcher);
        if (native) PyTuple_SET_ITEM(found, i, Py_NewRef(native));
        else Py_CLEAR(found);
    }
    return found;
}

static PyObject *unwrapped(AdapterObject *self, PyObject *x) {
    PyObject *native = native_of(x, self->dispatcher);
    if (native) return Py_NewRef(native);
    if (self->takes_sequences && (PyTuple_CheckExact(x) || PyList_CheckExact(x)))
        return unwrapped_items(self, x);
    return is_plain_argument(self, x) ? Py_NewRef(x) : NULL;
}

static PyObject *computed(AdapterObject *self, PyObject *const *args, Py_ssize_t count,
                          PyObject *keywords) {
    Py_ssize_t total = count + (keywords ? PyTuple_GET_SIZE(keywords) : 0), done = 0;
    if (count < self->least || count > self->most || total > MOST_ARGUMENTS) return NULL;
    for (Py_ssize_t i = count; i < total; i++)
        if (PySet_Contains(self->keywords, PyTuple_GET_ITEM(keywords, i - count)) != 1) return NULL;
    if (self->gives_argument) {
        PyObject *native = total == 1 ? native_of(args[0], self->dispatcher) : NULL;
        return native && is_plain(native, self->dispatcher) ? Py_NewRef(args[0]) : NULL;
    }
    PyObject *natives[MOST_ARGUMENTS] = {NULL}, *result = NULL;
    if (self->leading_type != Py_None) {
        if (!count || (PyObject *)Py_TYPE(args[0]) != self->leading_type) return NULL;
        natives[done++] = Py_NewRef(args[0]);
    }
    while (done < total && (natives[done] = unwrapped(self, args[done]))) done++;
    /* The library's own result is the view only for a plain array, and only if it has axes. */
    if (done == total && (!self->gives_view || (count && is_plain(natives[0], self->dispatcher))))
        result = PyObject_Vectorcall(self->own, natives, count, keywords);
    if (result && self->gives_view && rank_of(result) < 1) Py_CLEAR(result);
    while (done) Py_DECREF(natives[--done]);
    return self->dispatcher == Py_None ? result : hold(self->dispatcher, result);
}

static PyObject *call(PyObject *self, PyObject *const *args, size_t flags, PyObject *keywords) {
    AdapterObject *adapter = (AdapterObject *)self;
    PyObject *result = computed(adapter, args, PyVectorcall_NARGS(flags), keywords);
    return is_settled(result) ? result : PyObject_Vectorcall(adapter->general, args, flags, keywords);
}

static PyObject *create(PyTypeObject *type, PyObject *args, PyObject *kwargs) {
    AdapterObject given, *self;
    if (!PyArg_ParseTuple(args, "OOOO!O!Onnppp", &given.dispatcher, &given.own, &given.general,
                          &PyFrozenSet_Type, &given.keywords, &PyFrozenSet_Type,
                          &given.plain_types, &given.leading_type, &given.least, &given.most,
                          &given.takes_sequences, &given.gives_view, &given.gives_argument))
        return NULL;
    int is_wrapped = Dispatcher && PyObject_TypeCheck(given.dispatcher, Dispatcher);
    if (!is_wrapped && (given.dispatcher != Py_None || given.gives_view || given.gives_argument))
        return PyErr_Format(PyExc_TypeError, "%R is no dispatcher.", given.dispatcher);
    if (!(self = (AdapterObject *)type->tp_alloc(type, 0))) return NULL;
    self->vectorcall = call, self->dispatcher = Py_NewRef(given.dispatcher);
    self->own = Py_NewRef(given.own), self->general = Py_NewRef(given.general);
    self->keywords = Py_NewRef(given.keywords), self->plain_types = Py_NewRef(given.plain_types);
    self->leading_type = Py_NewRef(given.leading_type);
    self->least = given.least, self->most = given.most;
    self->takes_sequences = given.takes_sequences, self->gives_view = given.gives_view;
    self->gives_argument = given.gives_argument;
    return (PyObject *)self;
}

/* Every cycle also goes through a dict, and so it needs no `tp_clear`. */
static int traverse(AdapterObject *self, visitproc visit, void *arg) {
    Py_VISIT(self->dict);
    Py_VISIT(self->dispatcher);
    Py_VISIT(self->own);
    Py_VISIT(self->general);
    Py_VISIT(self->plain_types);
    Py_VISIT(self->leading_type);
    return 0;
}

static void destroy(AdapterObject *self) {
    PyObject_GC_UnTrack(self);
    if (self->weak_references) PyObject_ClearWeakRefs((PyObject *)self);
    PyObject *held[] = {self->dict,     self->dispatcher,  self->own,         self->general,
                        self->keywords, self->plain_types, self->leading_type};
    for (size_t i = 0; i < Py_ARRAY_LENGTH(held); i++) Py_XDECREF(held[i]);
    Py_TYPE(self)->tp_free(self);
}

static PyObject *shown(AdapterObject *self) { return PyObject_Repr(self->general); }

/* With this, `help` takes it for a function. */
static PyObject *unbound(PyObject *self, PyObject *instance, PyObject *type) {
    return Py_NewRef(self);
}

/* It pickles by name, as a function does. */
static PyObject *reduce(PyObject *self, PyObject *unused) {
    return PyObject_GetAttrString(self, "__qualname__");
}

static PyMethodDef methods[] = {{"__reduce__", reduce, METH_NOARGS, NULL}, {NULL}};
static PyGetSetDef attributes[] = {{"__dict__", PyObject_GenericGetDict}, {NULL}};

PyTypeObject Adapter = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "Adapter",
    .tp_basicsize = sizeof(AdapterObject),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_HAVE_VECTORCALL,
    .tp_vectorcall_offset = offsetof(AdapterObject, vectorcall),
    .tp_dictoffset = offsetof(AdapterObject, dict),
    .tp_weaklistoffset = offsetof(AdapterObject, weak_references),
    .tp_new = create,
    .tp_call = PyVectorcall_Call,
    .tp_traverse = (traverseproc)traverse,
    .tp_dealloc = (destructor)destroy,
    .tp_repr = (reprfunc)shown,
    .tp_descr_get = unbound,
    .tp_methods = methods,
    .tp_getset = attributes,
};
