//! Values by name, in order, whose names many runs can share. That is what lets a large sweep fit in memory.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// It is stored as a map.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Named<T> {
    names: Arc<IndexSet<String>>,
    values: Box<[T]>,
}

impl<T> Named<T> {
    pub(crate) fn get(&self, name: &str) -> Option<&T> {
        self.names.get_index_of(name).map(|index| &self.values[index])
    }

    pub(crate) fn contains_key(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&String, &T)> {
        self.names.iter().zip(&self.values)
    }

    pub(crate) fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    pub(crate) fn insert(&mut self, name: String, value: T) {
        let old = std::mem::take(self);
        *self = old.names.iter().cloned().zip(old.values).chain([(name, value)]).collect();
    }
}

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self { names: Arc::default(), values: Box::default() }
    }
}

impl<T> FromIterator<(String, T)> for Named<T> {
    fn from_iter<I: IntoIterator<Item = (String, T)>>(pairs: I) -> Self {
        let (names, values): (IndexSet<String>, Vec<T>) = IndexMap::<String, T>::from_iter(pairs).into_iter().unzip();
        Self { names: names.into(), values: values.into() }
    }
}

impl<T: Serialize> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(IndexMap::<String, T>::deserialize(deserializer)?.into_iter().collect())
    }
}

/// The lists of names seen so far.
#[derive(Default)]
pub(crate) struct Names(Vec<Arc<IndexSet<String>>>);

impl Names {
    /// Makes `named` use an earlier list of the same names in the same order, if there is one.
    pub(crate) fn share<T>(&mut self, named: &mut Named<T>) {
        match self.0.iter().find(|known| known.as_slice() == named.names.as_slice()) {
            Some(known) => named.names = known.clone(),
            None => self.0.push(named.names.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_names_in_the_same_order_are_shared() {
        let texts = [r#"{"b":1,"a":2}"#, r#"{"b":3,"a":4}"#, r#"{"a":5,"b":6}"#];
        let mut all = texts.map(|text| serde_json::from_str::<Named<u8>>(text).unwrap());
        let mut names = Names::default();
        all.iter_mut().for_each(|named| names.share(named));
        assert!(Arc::ptr_eq(&all[0].names, &all[1].names));
        assert_eq!(all.each_ref().map(|named| named.get("a")), [Some(&2), Some(&4), Some(&5)]);
        assert_eq!(all.map(|named| serde_json::to_string(&named).unwrap()), texts);
    }
}
