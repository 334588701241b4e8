//! The native half of the JavaScript package: it converts, calls, and converts back. `js/src` has the classes and
//! types that users see.

mod arguments;
mod character;
mod files;
mod geometry;
mod ground;
mod rays;
mod results;
mod scenes;
mod shapes;
mod streaming;
mod trees;

/// A failure is thrown as an `Error`.
type Outcome<T = wasm_bindgen::JsValue> = Result<T, wasm_bindgen::JsError>;
