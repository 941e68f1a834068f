"""Spares Numba the work on a kernel that it would repeat for each caller, all the way up."""

from typing import Any

from numba.core import codegen, compiler


class _LinkOnlyLibrary(codegen.JITCodeLibrary):
    """A kernel's code, which becomes machine code only as part of an entry point."""

    is_inlined = False

    def _optimize_final_module(self) -> None:
        # The innermost kernels hold the loops over pixels, which run slower if they wait too.
        calls_kernels = any(isinstance(called, type(self)) for called in self._linking_libraries)
        if not (self.is_inlined or calls_kernels):
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy for the callers
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # LLVM makes no machine code for these
        super()._finalize_final_module()


class KernelCompiler(compiler.Compiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.is_inlined = self.state.flags.forceinline
        return super().compile_extra(func)
