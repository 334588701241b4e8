//! The engine's values as JavaScript's: plain objects, arrays and typed arrays, which can all go to another worker.

use js_sys::{Array, Float32Array, Float64Array, Int32Array, Uint8Array, Uint32Array};
use ridgecast::{
    Aabb, ClosestPoint, Contact, Crossing, CrossingKind, Footing, Hit, Impact, InstanceId,
    Manifold, ObjectId, Part, Pose, Push, Region, Separation, SignedDistance, Vec3,
};
use wasm_bindgen::JsValue;

pub trait ToJs {
    fn to_js(&self) -> JsValue;
}

/// An object of these keys and values. Each key becomes a JavaScript string only once.
macro_rules! record {
    ($($key:ident: $value:expr),* $(,)?) => {{
        let object = js_sys::Object::new();
        $({
            thread_local!(static KEY: wasm_bindgen::JsValue = stringify!($key).into());
            let value = $crate::results::ToJs::to_js(&$value);
            KEY.with(|key| _ = js_sys::Reflect::set(&object, key, &value));
        })*
        wasm_bindgen::JsValue::from(object)
    }};
}
pub(crate) use record;

macro_rules! to_js {
    ($($($kind:ty),+: |$own:ident| $value:expr;)*) => {
        $($(impl ToJs for $kind {
            fn to_js(&self) -> JsValue {
                let $own = self;
                $value
            }
        })+)*
    };
}

to_js! {
    JsValue: |value| value.clone();
    bool, f32, f64, u32, &str: |value| JsValue::from(*value);
    // Lattice indices and counts are far below 2^53, so a number holds them.
    i64, usize: |whole| JsValue::from(*whole as f64);
    &[f32]: |values| Float32Array::from(*values).into();
    &[f64]: |values| Float64Array::from(*values).into();
    &[i32]: |values| Int32Array::from(*values).into();
    &[u32]: |values| Uint32Array::from(*values).into();
    &[u8]: |values| Uint8Array::from(*values).into();
    Vec3: |vector| Array::of3(&vector.x.into(), &vector.y.into(), &vector.z.into()).into();
    InstanceId: |id| id.index().to_js();
    Aabb: |bounds| record! { min: bounds.min(), max: bounds.max() };
    Region: |region| record! { origin: region.origin(), size: region.size() };
    Pose: |pose| record! { position: pose.translation(), quaternion: pose.quaternion() };
    ObjectId: |id| record! { rule: id.rule(), cell: id.cell() };
    Part: |part| record! {
        instance: part.instance(), triangle: part.triangle(), cell: part.cell(), object: part.object(),
    };
    Hit: |hit| record! {
        distance: hit.distance, point: hit.point, normal: hit.normal,
        barycentric: hit.barycentric(), part: hit.part,
    };
    CrossingKind: |kind| JsValue::from(match kind {
        CrossingKind::Entering => "entering",
        CrossingKind::Leaving => "leaving",
        CrossingKind::Touching => "touching",
    });
    Crossing: |crossing| record! { kind: crossing.kind(), hit: crossing.hit };
    ClosestPoint: |found| record! { distance: found.distance, point: found.point, part: found.part };
    SignedDistance: |found| record! {
        distance: found.distance, point: found.point, gradient: found.gradient, part: found.part,
    };
    Impact: |found| record! {
        fraction: found.fraction, point: found.point, normal: found.normal, part: found.part,
    };
    Separation: |found| record! { distance: found.distance, points: found.points, parts: found.parts };
    Contact: |contact| record! { depth: contact.depth, points: contact.points, part: contact.part };
    Manifold: |manifold| record! { normal: manifold.normal, contacts: list(manifold.contacts()) };
    Footing: |footing| record! { point: footing.point, normal: footing.normal, part: footing.part };
    Push: |push| record! { point: push.point, motion: push.motion, part: push.part };
}

impl<T: ToJs> ToJs for Option<T> {
    fn to_js(&self) -> JsValue {
        self.as_ref().map_or(JsValue::NULL, T::to_js)
    }
}

impl<T: ToJs, const N: usize> ToJs for [T; N] {
    fn to_js(&self) -> JsValue {
        list(self)
    }
}

pub fn list<T: ToJs>(items: &[T]) -> JsValue {
    list_of(items.iter().map(T::to_js))
}

pub fn list_of(items: impl Iterator<Item = JsValue>) -> JsValue {
    items.collect::<Array>().into()
}

/// One typed array from a few numbers of each item.
pub fn column<I, T, const N: usize>(items: &[I], numbers: impl Fn(&I) -> [T; N]) -> JsValue
where
    for<'a> &'a [T]: ToJs,
{
    items.iter().map(numbers).collect::<Vec<_>>().as_flattened().to_js()
}
