#include "core.h"

PyMODINIT_FUNC PyInit__core(void);

/* By this threadpoolctl tells the module from others of its name. */
Py_EXPORTED_SYMBOL const char bale_python_module = 1;

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "bale._core", .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (module && (add_errors(module) < 0 || add_handle_type(module) < 0 || start_context() < 0 ||
                   PyModule_AddStringConstant(module, "version", bale_version()) < 0 ||
                   PyModule_AddFunctions(module, context_functions) < 0 ||
                   PyModule_AddFunctions(module, create_functions) < 0 ||
                   PyModule_AddFunctions(module, file_functions) < 0 ||
                   PyModule_AddFunctions(module, group_functions) < 0 ||
                   PyModule_AddFunctions(module, arrow_functions) < 0 ||
                   PyModule_AddFunctions(module, string_functions) < 0 ||
                   PyModule_AddFunctions(module, proxy_functions) < 0 ||
                   PyModule_AddFunctions(module, block_functions) < 0 ||
                   PyModule_AddFunctions(module, udf_functions) < 0 ||
                   PyModule_AddFunctions(module, change_functions) < 0 ||
                   PyModule_AddFunctions(module, piece_functions) < 0 ||
                   PyModule_AddFunctions(module, call_functions) < 0 ||
                   PyModule_AddFunctions(module, compute_functions) < 0))
        Py_CLEAR(module);
    return module;
}
