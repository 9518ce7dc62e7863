/* The optional accelerator. arrayshim means the same without it. */
#include "accelerator.h"

static PyMethodDef functions[] = {
    {"draw", draw, METH_VARARGS, NULL},
    {"install", install, METH_VARARGS, NULL},
    {"install_operators", install_operators, METH_O, NULL},
    {NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_compiled", NULL, -1, functions};

PyMODINIT_FUNC PyInit__compiled(void) {
#define INTERN(name) \
    if (!(names.name = PyUnicode_InternFromString(#name))) return NULL;
    NAMES(INTERN)
    Attribute.tp_base = &PyProperty_Type;
    Attribute.tp_basicsize = PyProperty_Type.tp_basicsize + sizeof(PyObject *);
    PyObject *module = name_operators() < 0 ? NULL : PyModule_Create(&definition);
    if (module && (PyModule_AddType(module, &Adapter) < 0 || PyModule_AddType(module, &Attribute) < 0))
        Py_CLEAR(module);
    return module;
}
