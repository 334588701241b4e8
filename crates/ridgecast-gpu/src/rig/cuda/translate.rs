//! Translates WGSL into CUDA C++, so that both back ends run the same kernels.
//!
//! naga parses the text and resolves its types. Each of its expressions then becomes one C++ constant, in terms of
//! `prelude.cu`. All functions are methods of one struct, whose fields are the invocation's private variables, and
//! are inlined. Only as much of WGSL is covered as the kernels use, and an array is not filled with zeros.

use ridgecast::Error;
use ridgecast::internals::backend::device_error;
use std::fmt::{Debug, Write};
use wgpu::naga::valid::{Capabilities, FunctionInfo, ValidationFlags, Validator};
use wgpu::naga::{
    self, AddressSpace, Arena, ArraySize, BinaryOperator, Block, Expression, Function, Handle,
    Literal, Module, ScalarKind, Statement, TypeInner, UnaryOperator,
};

const PRELUDE: &str = include_str!("prelude.cu");

/// So many blocks should fit on one multiprocessor, which holds a kernel to 80 registers. The compiler would take
/// up to 128, and with 80 its inner loops still keep all their values in registers.
const LEAST_BLOCKS: u32 = 12;

fn uncovered<T>(what: impl Debug) -> Result<T, Error> {
    Err(device_error(format!("the kernels cannot be translated for CUDA: {what:?}")))
}

/// The underscore keeps names apart from C++'s own.
fn name_of(name: &Option<String>) -> String {
    format!("{}_", name.as_deref().unwrap_or("value").trim_start_matches('_'))
}

/// Each entry point becomes a kernel whose arguments are the uniform, the heap and the rig's own memory.
pub(super) fn to_cuda(wgsl: &str) -> Result<String, Error> {
    let module = &naga::front::wgsl::parse_str(wgsl)
        .map_err(|error| device_error(error.emit_to_string(wgsl)))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::default())
        .validate(module)
        .map_err(|error| device_error(error.emit_to_string(wgsl)))?;

    let mut text = PRELUDE.to_owned();
    for (_, own) in module.types.iter() {
        if let TypeInner::Struct { members, .. } = &own.inner {
            let _ = writeln!(text, "\nstruct {} {{", name_of(&own.name));
            for member in members {
                let _ =
                    writeln!(text, "{} {};", type_of(module, member.ty)?, name_of(&member.name));
            }
            text += "};\n";
        }
    }
    text += "\nstruct Invocation : Bindings {\n";
    let with_space = |space| module.global_variables.iter().filter(move |(_, v)| v.space == space);
    for (_, own) in with_space(AddressSpace::Uniform).chain(with_space(AddressSpace::Private)) {
        own.init.map_or(Ok(()), uncovered)?;
        let _ = writeln!(text, "{} {};", type_of(module, own.ty)?, name_of(&own.name));
    }
    let inner = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module.entry_points.iter().enumerate();
    let entries = entries.map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    for (function, info) in inner.chain(entries) {
        if !PRELUDE.contains(&format!(" {}(", name_of(&function.name))) {
            Scope { module, function: Some((function, info)) }
                .write_function(function, &mut text)?;
        }
    }
    text += "};\n";
    for entry in &module.entry_points {
        let (name, threads) = (&entry.name, entry.workgroup_size[0]);
        let _ = writeln!(
            text,
            "\nextern \"C\" __global__ void __launch_bounds__({threads}, {LEAST_BLOCKS}) ridgecast_{name}(Job_ job, const uint4 *heap, uint4 *own) {{\n\
             Invocation invocation{{{{heap, own}}, job}};\n\
             invocation.{name}_({{blockIdx.x * {threads}u + threadIdx.x, 0u, 0u}});\n}}"
        );
    }
    Ok(text)
}

fn scalar_of(kind: ScalarKind) -> &'static str {
    match kind {
        ScalarKind::Sint | ScalarKind::AbstractInt => "int",
        ScalarKind::Uint => "u32",
        ScalarKind::Float | ScalarKind::AbstractFloat => "float",
        ScalarKind::Bool => "bool",
    }
}

fn type_of(module: &Module, handle: Handle<naga::Type>) -> Result<String, Error> {
    Ok(match module.types[handle].inner {
        TypeInner::Scalar(scalar) => scalar_of(scalar.kind).to_owned(),
        TypeInner::Vector { size, scalar } => {
            format!("Vector<{}, {}>", scalar_of(scalar.kind), size as u8)
        }
        TypeInner::Matrix { columns, rows, .. } if [columns as u8, rows as u8] == [3, 3] => {
            "Matrix".to_owned()
        }
        TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
            format!("Vector<{}, {length}>", type_of(module, base)?)
        }
        TypeInner::Struct { .. } => name_of(&module.types[handle].name),
        ref other => return uncovered(other),
    })
}

fn sign_of(operator: BinaryOperator) -> &'static str {
    match operator {
        BinaryOperator::Add => "+",
        BinaryOperator::Subtract => "-",
        BinaryOperator::Multiply => "*",
        BinaryOperator::Divide => "/",
        BinaryOperator::Modulo => "%",
        BinaryOperator::Equal => "==",
        BinaryOperator::NotEqual => "!=",
        BinaryOperator::Less => "<",
        BinaryOperator::LessEqual => "<=",
        BinaryOperator::Greater => ">",
        BinaryOperator::GreaterEqual => ">=",
        BinaryOperator::And => "&",
        BinaryOperator::ExclusiveOr => "^",
        BinaryOperator::InclusiveOr => "|",
        BinaryOperator::LogicalAnd => "&&",
        BinaryOperator::LogicalOr => "||",
        BinaryOperator::ShiftLeft => "<<",
        BinaryOperator::ShiftRight => ">>",
    }
}

/// A function, or without one the module's constants.
#[derive(Clone, Copy)]
struct Scope<'a> {
    module: &'a Module,
    function: Option<(&'a Function, &'a FunctionInfo)>,
}

impl<'a> Scope<'a> {
    fn expressions(self) -> &'a Arena<Expression> {
        self.function.map_or(&self.module.global_expressions, |(own, _)| &own.expressions)
    }

    /// `None` among the constants.
    fn inner_type(self, handle: Handle<Expression>) -> Option<&'a TypeInner> {
        self.function.map(|(_, info)| info[handle].ty.inner_with(&self.module.types))
    }

    fn is_pointer(self, handle: Handle<Expression>) -> bool {
        self.inner_type(handle).is_some_and(|own| own.pointer_space().is_some())
    }

    fn write_function(self, function: &Function, text: &mut String) -> Result<(), Error> {
        let module = self.module;
        let result =
            function.result.as_ref().map_or(Ok("void".into()), |own| type_of(module, own.ty))?;
        let arguments = function.arguments.iter().enumerate().map(|(index, argument)| {
            Ok(format!("{} argument{index}", type_of(module, argument.ty)?))
        });
        let arguments = arguments.collect::<Result<Vec<_>, Error>>()?.join(", ");
        let _ = writeln!(text, "\nINLINE {result} {}({arguments}) {{", name_of(&function.name));
        for (handle, variable) in function.local_variables.iter() {
            let start = match (variable.init, &module.types[variable.ty].inner) {
                (Some(value), _) => format!(" = {}", self.inlined(value)?),
                (None, TypeInner::Array { .. }) => String::new(),
                (None, _) => "{}".to_owned(),
            };
            let own_type = type_of(module, variable.ty)?;
            let _ = writeln!(text, "{own_type} variable{}{start};", handle.index());
        }
        self.write_block(&function.body, text)?;
        *text += "}\n";
        Ok(())
    }

    fn write_block(self, block: &Block, text: &mut String) -> Result<(), Error> {
        for statement in block {
            match *statement {
                Statement::Emit(ref range) => {
                    for handle in range.clone().filter(|&handle| !self.is_pointer(handle)) {
                        let value = self.computed(handle, &|part| self.operand(part))?;
                        let _ = writeln!(text, "const auto value{} = {value};", handle.index());
                    }
                }
                Statement::Block(ref block) => {
                    *text += "{\n";
                    self.write_block(block, text)?;
                    *text += "}\n";
                }
                Statement::If { condition, ref accept, ref reject } => {
                    let _ = writeln!(text, "if ({}) {{", self.operand(condition)?);
                    self.write_block(accept, text)?;
                    *text += "} else {\n";
                    self.write_block(reject, text)?;
                    *text += "}\n";
                }
                Statement::Loop { ref body, ref continuing, break_if: None } => {
                    *text += "for (;;) {\n";
                    self.write_block(body, text)?;
                    self.write_block(continuing, text)?;
                    *text += "}\n";
                }
                Statement::Break => *text += "break;\n",
                Statement::Return { value } => {
                    let value = value.map_or(Ok(String::new()), |own| self.operand(own))?;
                    let _ = writeln!(text, "return {value};");
                }
                Statement::Store { pointer, value } => {
                    let _ =
                        writeln!(text, "{} = {};", self.operand(pointer)?, self.operand(value)?);
                }
                Statement::Call { function, ref arguments, result } => {
                    if let Some(result) = result {
                        let _ = write!(text, "const auto value{} = ", result.index());
                    }
                    let arguments = arguments.iter().map(|&own| self.operand(own));
                    let arguments = arguments.collect::<Result<Vec<_>, _>>()?.join(", ");
                    let name = name_of(&self.module.functions[function].name);
                    let _ = writeln!(text, "{name}({arguments});");
                }
                ref other => return uncovered(other),
            }
        }
        Ok(())
    }

    /// How a later expression refers to this one. A pointer stands for the place that it points to.
    fn operand(self, handle: Handle<Expression>) -> Result<String, Error> {
        match self.expressions()[handle].needs_pre_emit() || self.is_pointer(handle) {
            true => self.computed(handle, &|part| self.operand(part)),
            false => Ok(format!("value{}", handle.index())),
        }
    }

    /// A constant expression with all its parts written out.
    fn inlined(self, handle: Handle<Expression>) -> Result<String, Error> {
        self.computed(handle, &|part| self.inlined(part))
    }

    fn computed(
        self,
        handle: Handle<Expression>,
        part: &dyn Fn(Handle<Expression>) -> Result<String, Error>,
    ) -> Result<String, Error> {
        let module = self.module;
        let list = |parts: &[Handle<Expression>]| -> Result<String, Error> {
            Ok(parts.iter().map(|&own| part(own)).collect::<Result<Vec<_>, _>>()?.join(", "))
        };
        let is_matrix = |own| matches!(self.inner_type(own), Some(TypeInner::Matrix { .. }));
        Ok(match self.expressions()[handle] {
            Expression::Literal(Literal::F32(value)) => format!("({value:e}f)"),
            Expression::Literal(Literal::U32(value)) => format!("{value}u"),
            Expression::Literal(Literal::I32(value)) => format!("int({value})"),
            Expression::Literal(Literal::Bool(value)) => value.to_string(),
            Expression::Constant(constant) => {
                Self { module, function: None }.inlined(module.constants[constant].init)?
            }
            Expression::ZeroValue(own) => format!("{}{{}}", type_of(module, own)?),
            Expression::Compose { ty, ref components } => match module.types[ty].inner {
                TypeInner::Matrix { .. } => format!("matrix({})", list(components)?),
                TypeInner::Vector { .. } => {
                    format!("{}{{{}}}", type_of(module, ty)?, self.lanes(components, part)?)
                }
                _ => format!("{}{{{}}}", type_of(module, ty)?, list(components)?),
            },
            Expression::Access { base, index } if self.is_pointer(base) => {
                format!("{}[{}]", part(base)?, part(index)?)
            }
            Expression::Access { base, index } => format!("pick({})", list(&[base, index])?),
            Expression::AccessIndex { base, index } => {
                let whole = match self.inner_type(base) {
                    Some(&TypeInner::Pointer { base, .. }) => Some(&module.types[base].inner),
                    other => other,
                };
                match whole {
                    Some(TypeInner::Struct { members, .. }) => {
                        format!("{}.{}", part(base)?, name_of(&members[index as usize].name))
                    }
                    _ => format!("{}[{index}]", part(base)?),
                }
            }
            Expression::Splat { size, value } => format!("splat<{}>({})", size as u8, part(value)?),
            Expression::Swizzle { size, vector, pattern } => {
                let (name, kind) =
                    (part(vector)?, self.inner_type(vector).and_then(TypeInner::scalar_kind));
                let lanes = pattern.map(|lane| format!("{name}[{}]", lane as u8));
                let scalar = kind.map_or_else(|| uncovered(pattern), |kind| Ok(scalar_of(kind)))?;
                format!("Vector<{scalar}, {}>{{{}}}", size as u8, lanes[..size as usize].join(", "))
            }
            Expression::FunctionArgument(index) => format!("argument{index}"),
            Expression::GlobalVariable(own) => name_of(&module.global_variables[own].name),
            Expression::LocalVariable(own) => format!("variable{}", own.index()),
            Expression::Load { pointer } => part(pointer)?,
            Expression::Unary { op, expr } => match op {
                UnaryOperator::Negate => format!("(-{})", part(expr)?),
                UnaryOperator::LogicalNot => format!("(!{})", part(expr)?),
                UnaryOperator::BitwiseNot => format!("(~{})", part(expr)?),
            },
            Expression::Binary { op: BinaryOperator::Multiply, left, right }
                if is_matrix(left) || is_matrix(right) =>
            {
                format!("times({})", list(&[left, right])?)
            }
            Expression::Binary { op, left, right } => {
                format!("({} {} {})", part(left)?, sign_of(op), part(right)?)
            }
            Expression::Select { condition, accept, reject } => {
                format!("Select({})", list(&[reject, accept, condition])?)
            }
            // The prelude names these as naga does.
            Expression::Relational { fun, argument } => format!("{fun:?}({})", part(argument)?),
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let given: Vec<_> = [Some(arg), arg1, arg2, arg3].into_iter().flatten().collect();
                format!("{fun:?}({})", list(&given)?)
            }
            Expression::As { expr, kind, convert } => {
                let cast = if convert.is_some() { "convert" } else { "bitcast" };
                format!("{cast}<{}>({})", scalar_of(kind), part(expr)?)
            }
            ref other => return uncovered(other),
        })
    }

    /// A vector's lanes, from scalars and shorter vectors.
    fn lanes(
        self,
        components: &[Handle<Expression>],
        part: &dyn Fn(Handle<Expression>) -> Result<String, Error>,
    ) -> Result<String, Error> {
        let mut lanes = Vec::new();
        for &component in components {
            let name = part(component)?;
            match self.inner_type(component) {
                Some(&TypeInner::Vector { size, .. }) => {
                    lanes.extend((0..size as u8).map(|lane| format!("{name}[{lane}]")));
                }
                _ => lanes.push(name),
            }
        }
        Ok(lanes.join(", "))
    }
}
