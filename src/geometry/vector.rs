//! Vectors in the single precision of a simulation.

use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use super::Point;

macro_rules! vector {
    ($(#[$doc:meta])* $name:ident { $first:ident $(, $rest:ident)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub(crate) struct $name {
            pub $first: f32,
            $(pub $rest: f32,)*
        }

        impl $name {
            pub(crate) const ZERO: Self = Self { $first: 0.0, $($rest: 0.0),* };

            #[inline(always)]
            pub(crate) const fn new($first: f32, $($rest: f32),*) -> Self {
                Self { $first, $($rest),* }
            }

            #[inline(always)]
            pub(crate) fn dot(self, other: Self) -> f32 {
                self.$first * other.$first $(+ self.$rest * other.$rest)*
            }

            #[inline(always)]
            pub(crate) fn length_squared(self) -> f32 {
                self.dot(self)
            }

            #[inline(always)]
            pub(crate) fn length(self) -> f32 {
                self.length_squared().sqrt()
            }

            /// The direction, or zero if there is none or it is not finite.
            #[inline(always)]
            pub(crate) fn unit_or_zero(self) -> Self {
                let length = self.length();
                if length > 1e-15 && length.is_finite() { self / length } else { Self::ZERO }
            }
        }

        vector!(@each $name { $first $(, $rest)* } Add add AddAssign add_assign +);
        vector!(@each $name { $first $(, $rest)* } Sub sub SubAssign sub_assign -);

        impl Mul<f32> for $name {
            type Output = Self;
            #[inline(always)]
            fn mul(self, factor: f32) -> Self {
                Self::new(self.$first * factor, $(self.$rest * factor),*)
            }
        }

        impl Mul<$name> for f32 {
            type Output = $name;
            #[inline(always)]
            fn mul(self, vector: $name) -> $name {
                vector * self
            }
        }

        impl MulAssign<f32> for $name {
            #[inline(always)]
            fn mul_assign(&mut self, factor: f32) {
                *self = *self * factor;
            }
        }

        impl Div<f32> for $name {
            type Output = Self;
            #[inline(always)]
            fn div(self, divisor: f32) -> Self {
                Self::new(self.$first / divisor, $(self.$rest / divisor),*)
            }
        }

        impl Neg for $name {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self::new(-self.$first, $(-self.$rest),*)
            }
        }
    };
    (@each $name:ident { $($axis:ident),* } $trait:ident $method:ident $assign:ident $assign_method:ident $op:tt) => {
        impl $trait for $name {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::new($(self.$axis $op other.$axis),*)
            }
        }

        impl $assign for $name {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }
    };
}

vector!(
    /// A point or direction in the plane.
    Vec2 { x, y }
);
vector!(
    /// A point or direction in space.
    Vec3 { x, y, z }
);

impl Vec2 {
    /// Positive if `other` points to the left of `self`.
    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> f32 {
        self.x * other.y - self.y * other.x
    }

    /// A quarter turn counter-clockwise.
    #[inline(always)]
    pub(crate) fn perp(self) -> Self {
        Self::new(-self.y, self.x)
    }

    #[inline(always)]
    pub(crate) fn with_z(self, z: f32) -> Vec3 {
        Vec3::new(self.x, self.y, z)
    }
}

impl Vec3 {
    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    #[inline(always)]
    pub(crate) fn xy(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }
}

impl From<Point> for Vec2 {
    fn from([x, y]: Point) -> Self {
        Self::new(x as f32, y as f32)
    }
}

impl From<Vec2> for Point {
    fn from(vector: Vec2) -> Self {
        [vector.x.into(), vector.y.into()]
    }
}
