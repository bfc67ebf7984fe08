//! Two compact containers for the index.

/// Lists of numbers, by number, in two allocations.
#[derive(Debug, Default)]
pub struct Lists<T> {
    items: Vec<T>,
    ends: Vec<u32>,
}

impl<T: Copy + Default> Lists<T> {
    /// Groups `(list, item)` pairs, keeping their order within each list.
    pub fn group(count: usize, pairs: &[(u32, T)]) -> Self {
        let mut ends = vec![0_u32; count + 1];
        for (list, _) in pairs {
            ends.get_mut(*list as usize + 1).into_iter().for_each(|size| *size += 1);
        }
        let mut total = 0;
        for end in &mut ends {
            total += *end;
            *end = total;
        }
        let (mut items, mut free) = (vec![T::default(); total as usize], ends.clone());
        for (list, item) in pairs.iter().filter(|(list, _)| (*list as usize) < count) {
            if let Some(at) = free.get_mut(*list as usize) {
                items.get_mut(*at as usize).into_iter().for_each(|place| *place = *item);
                *at += 1;
            }
        }
        Self { items, ends }
    }

    #[inline(always)]
    pub fn get(&self, list: u32) -> &[T] {
        match self.ends.get(list as usize..) {
            Some([start, end, ..]) => self.items.get(*start as usize..*end as usize).unwrap_or_default(),
            _ => &[],
        }
    }
}

/// A set of numbers, in which those that differ by a multiple of 256 pass for each other.
#[derive(Debug, Clone, Copy, Default)]
pub struct Bits([u64; 4]);

impl Bits {
    #[inline(always)]
    pub fn insert(&mut self, number: u32) {
        if let Some(bits) = self.0.get_mut(number as usize / 64 % 4) {
            *bits |= 1 << (number % 64);
        }
    }

    #[inline(always)]
    pub fn may_hold(&self, number: u32) -> bool {
        self.0.get(number as usize / 64 % 4).is_some_and(|bits| bits >> (number % 64) & 1 == 1)
    }

    #[inline(always)]
    pub fn union(self, other: &Self) -> Self {
        let ([a, b, c, d], [e, f, g, h]) = (self.0, other.0);
        Self([a | e, b | f, c | g, d | h])
    }
}
