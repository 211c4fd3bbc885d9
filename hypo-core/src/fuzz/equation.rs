//! Makes the two sides of a comparison equal, knowing only what they are for each input tried.
//!
//! Each method suits one family of computations, and costs at most a few runs for each bit.

/// The two sides for a value of the unknown, or `None` if the comparison was not reached.
pub(super) type Sides<'a, E> = &'a mut dyn FnMut(u128) -> Result<Option<(u64, u64)>, E>;

/// Why the search stops early.
enum End<E> {
    Solved,
    Halted(E),
}

pub(super) struct Equation<'a, E> {
    pub(super) sides: Sides<'a, E>,
    /// The width of the sides.
    pub(super) width: u32,
    /// The width of the unknown.
    pub(super) bits: u32,
    /// The unknown's present value, and the sides there.
    pub(super) start: (u128, (u64, u64)),
}

impl<E> Equation<'_, E> {
    /// Tells whether some value made the sides equal.
    pub(super) fn solve(mut self) -> Result<bool, E> {
        match self.try_all() {
            Ok(()) => Ok(false),
            Err(End::Solved) => Ok(true),
            Err(End::Halted(halt)) => Err(halt),
        }
    }

    fn try_all(&mut self) -> Result<(), End<E>> {
        self.linear()?;
        if self.bits <= 8 {
            return (0..1 << self.bits).try_for_each(|x| self.at(x).map(drop));
        }
        self.bitwise()?;
        self.bit_by_bit()?;
        self.bisect()
    }

    fn last(&self) -> u128 {
        u128::MAX >> (128 - self.bits)
    }

    fn at(&mut self, x: u128) -> Result<Option<(u64, u64)>, End<E>> {
        let x = x & self.last();
        match (self.sides)(x).map_err(End::Halted)? {
            Some((a, b)) if a == b => Err(End::Solved),
            sides => Ok(sides),
        }
    }

    /// Sums and multiples, wrapping or not: finds the slope, and divides by it.
    fn linear(&mut self) -> Result<(), End<E>> {
        let (x, (a, b)) = self.start;
        let (gap, next) = (b.wrapping_sub(a), x ^ 1);
        let Some((next_a, next_b)) = self.at(next)? else { return Ok(()) };
        let rise = gap.wrapping_sub(next_b.wrapping_sub(next_a));
        let slope = if next > x { rise } else { rise.wrapping_neg() };
        let twos = slope.trailing_zeros();
        if twos >= self.width || gap.trailing_zeros() < twos {
            return Ok(());
        }
        // Newton's method doubles the correct bits of an odd number's inverse at each step.
        let odd = slope >> twos;
        let inverse =
            (0..5).fold(odd, |y, _| y.wrapping_mul(2_u64.wrapping_sub(odd.wrapping_mul(y))));
        let period = 1_u128 << (self.width - twos);
        let step = u128::from((gap >> twos).wrapping_mul(inverse)) % period;
        self.at(x.wrapping_add(step))?;
        self.at(x.wrapping_add(step).wrapping_sub(period)).map(drop)
    }

    /// Xors, shifts, rotations and CRCs: each bit of the unknown flips a fixed set of bits, so
    /// Gaussian elimination finds the bits to flip.
    fn bitwise(&mut self) -> Result<(), End<E>> {
        let (x, (a, b)) = self.start;
        // For each leading bit, an effect that has it, and the flips that cause that effect.
        let mut basis = [(0_u64, 0_u128); 64];
        let reduce = |basis: &[(u64, u128); 64], (mut effect, mut flips): (u64, u128)| {
            while let Some((known @ 1.., cause)) =
                effect.checked_ilog2().map(|top| basis[top as usize])
            {
                (effect, flips) = (effect ^ known, flips ^ cause);
            }
            (effect, flips)
        };
        for bit in 0..self.bits {
            if let Some((new_a, new_b)) = self.at(x ^ 1 << bit)?
                && let reduced @ (effect @ 1.., _) =
                    reduce(&basis, (new_a ^ new_b ^ a ^ b, 1 << bit))
            {
                basis[effect.ilog2() as usize] = reduced;
            }
        }
        self.at(x ^ reduce(&basis, (a ^ b, 0)).1).map(drop)
    }

    /// Any mix of sums, products and xors: a bit of the result depends on no higher bit.
    fn bit_by_bit(&mut self) -> Result<(), End<E>> {
        let (mut x, (a, b)) = self.start;
        let mut right = (a ^ b).trailing_zeros();
        for bit in 0..self.bits {
            if let Some((a, b)) = self.at(x ^ 1 << bit)?
                && (a ^ b).trailing_zeros() > right
            {
                (x, right) = (x ^ 1 << bit, (a ^ b).trailing_zeros());
            }
        }
        Ok(())
    }

    /// Quotients, powers and conversions: finds a value where the order of the sides is the other
    /// way round, then the place between at which it turns.
    fn bisect(&mut self) -> Result<(), End<E>> {
        let (x, sides) = self.start;
        let shift = 64 - self.width;
        let is_less = move |(a, b): (u64, u64)| ((a << shift) as i64) < (b << shift) as i64;
        let mut near = [x; 2];
        for bit in (0..=self.bits.min(127)).step_by(2) {
            let both_ways =
                [x.saturating_add(1 << bit).min(self.last()), x.saturating_sub(1 << bit)];
            for (near, mut far) in near.iter_mut().zip(both_ways) {
                if self.at(far)?.is_some_and(|other| is_less(other) == is_less(sides)) {
                    *near = far;
                    continue;
                }
                // Past the turn, or past where the comparison is reached, which may lie behind it.
                while near.abs_diff(far) > 1 {
                    let middle = near.midpoint(far);
                    match self.at(middle)? {
                        Some(other) if is_less(other) == is_less(sides) => *near = middle,
                        _ => far = middle,
                    }
                }
                if self.at(far)?.is_some() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether `f(x) == f(secret)` is solved from 1, and in how many runs.
    fn solve(bits: u32, secret: u64, f: fn(u64) -> u64) -> (bool, usize) {
        let mut runs = 0;
        let sides = &mut |x| {
            runs += 1;
            Ok::<_, ()>(Some((f(secret), f(x as u64))))
        };
        let equation = Equation { sides, width: 64, bits, start: (1, (f(secret), f(1))) };
        (equation.solve().unwrap(), runs)
    }

    #[test]
    fn each_family_is_solved_in_a_few_runs_a_bit() {
        let families: [fn(u64) -> u64; 7] = [
            |x| x.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(77),
            |x| 5_u64.wrapping_sub(x.wrapping_mul(24)),
            |x| (x ^ x >> 7).rotate_left(13).swap_bytes() ^ 0xabcd,
            |x| (x ^ 0x1234_5678).wrapping_mul(0x2545_f491).wrapping_add(99) ^ x << 9,
            |x| x / 1_000_003,
            |x| x.isqrt(),
            |x| (x as f64).cbrt() as u64,
        ];
        for (family, f) in families.into_iter().enumerate() {
            for secret in [0x1234_5678_9abc_def1, 0xfedc_ba98_7654_3210, 3_000_000_007] {
                let (solved, runs) = solve(64, secret, f);
                assert!(
                    solved && runs < 400,
                    "family {family}, {secret:#x}: {solved} after {runs}"
                );
            }
        }
    }

    #[test]
    fn a_byte_is_solved_whatever_is_done_to_it_and_a_hash_is_given_up() {
        assert!(solve(8, 0xa7, crate::util::rng::mix).0);
        let (solved, runs) = solve(64, 0xa7a7_a7a7_a7a7, crate::util::rng::mix);
        assert!(!solved && runs < 400, "{runs}");
    }
}
