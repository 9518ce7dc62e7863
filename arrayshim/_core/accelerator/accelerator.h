/* What the accelerator's files share. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <structmember.h>

#define NAMES(X) \
    X(T) X(abs) X(bitwise_invert) X(dtype) X(equal) X(greater) X(greater_equal) X(less) \
    X(less_equal) X(nbytes) X(ndim) X(negative) X(not_equal) X(shape)
#define AS_FIELD(name) PyObject *name;
extern struct names { NAMES(AS_FIELD) } names;

/* A dispatcher's `__slots__`, and where each lies. */
#define SETTINGS(X) \
    X(array_keys) X(assignable) X(functions) X(has_buffers) X(has_plain_shapes) X(keys) \
    X(plain_type) X(scalar_types) X(updates) X(view_keys) X(write)
#define AS_OFFSET(name) Py_ssize_t name;
extern struct offsets { SETTINGS(AS_OFFSET) Py_ssize_t _dispatcher, _link, _own; } offsets;

extern PyTypeObject *Array, *Dispatcher, Adapter, Attribute;
#define FIELD(object, name) (*(PyObject **)((char *)(object) + offsets.name))
#define OWN(array) FIELD(array, _own)
#define DISPATCHER(array) FIELD(array, _dispatcher)

/* Borrowed. NULL unless `x` is a wrapped array of this dispatcher that is no linked view. */
static inline PyObject *native_of(PyObject *x, PyObject *dispatcher) {
    int is_ours = Py_IS_TYPE(x, Array) && DISPATCHER(x) == dispatcher;
    return is_ours && OWN(x) != Py_None ? OWN(x) : NULL;
}

static inline int is_plain(PyObject *native, PyObject *dispatcher) {
    return FIELD(dispatcher, plain_type) == (PyObject *)Py_TYPE(native);
}

/* Whether there is a result, or an interruption. Any other error is for Python to raise again. */
static inline int is_settled(PyObject *result) {
    if (result || (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception))) return 1;
    PyErr_Clear();
    return 0;
}

PyObject *hold(PyObject *dispatcher, PyObject *native);
long rank_of(PyObject *native);
int name_operators(void);
PyObject *install(PyObject *module, PyObject *args);
PyObject *install_operators(PyObject *module, PyObject *cls);
PyObject *draw(PyObject *module, PyObject *args);
