//! Finishes a WebAssembly module: `bindgen-step MODULE [FOLDER]`. With a folder, it writes the module there with its
//! JavaScript glue and types. Without one it changes the module in place, which is for programs of tests.

use walrus::ir::{BinaryOp, Binop, VisitorMut, dfs_pre_order_mut};

/// WebAssembly's vector `min` and `max` must order NaN and signed zeros, which takes x86 eight instructions. The
/// pseudo-minimum and pseudo-maximum take one. Our kernels rely on neither order, since x86 and Arm differ there too.
struct PseudoExtremes;

impl VisitorMut for PseudoExtremes {
    fn visit_binop_mut(&mut self, Binop { op }: &mut Binop) {
        *op = match *op {
            BinaryOp::F32x4Min => BinaryOp::F32x4PMin,
            BinaryOp::F32x4Max => BinaryOp::F32x4PMax,
            BinaryOp::F64x2Min => BinaryOp::F64x2PMin,
            BinaryOp::F64x2Max => BinaryOp::F64x2PMax,
            other => other,
        };
    }
}

fn finish(module: &mut walrus::Module) {
    for (_, function) in module.funcs.iter_local_mut() {
        let entry = function.entry_block();
        dfs_pre_order_mut(&mut PseudoExtremes, function, entry);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let path = arguments.next().ok_or("give a module")?;
    let Some(folder) = arguments.next() else {
        let mut module = walrus::Module::from_file(&path)?;
        finish(&mut module);
        return Ok(module.emit_wasm_file(&path)?);
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(path).out_name("ridgecast").web(true)?.typescript(true);
    // A profiler needs the functions' names.
    bindgen.remove_name_section(std::env::var_os("KEEP_NAMES").is_none());
    let mut output = bindgen.generate_output()?;
    finish(output.wasm_mut());
    Ok(output.emit(folder)?)
}
