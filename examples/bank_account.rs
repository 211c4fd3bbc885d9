//! A state machine that checks a bank account against a plain number.
//!
//! `cargo test --example bank_account -- --nocapture`

fn main() {
    println!("This example is a set of tests: cargo test --example bank_account -- --nocapture");
}

#[cfg(test)]
mod tests {
    use hypo::prelude::*;

    /// The code under test. It keeps a ledger, and has a bug.
    #[derive(Default)]
    struct Account {
        entries: Vec<i64>,
    }

    impl Account {
        fn deposit(&mut self, amount: i64) {
            self.entries.push(amount);
        }

        fn withdraw(&mut self, amount: i64) {
            // The bug: `<` should be `<=`, so the account cannot be emptied.
            if amount < self.balance() {
                self.entries.push(-amount);
            }
        }

        fn balance(&self) -> i64 {
            self.entries.iter().sum()
        }
    }

    #[derive(Default)]
    struct AccountMachine {
        account: Account,
        model: i64,
    }

    #[state_machine]
    #[settings(max_steps = 50)]
    #[should_panic(expected = "state.deposit(1);\n    state.withdraw(1);")]
    impl AccountMachine {
        #[rule(amount = 1..=1000)]
        fn deposit(&mut self, amount: i64) {
            self.account.deposit(amount);
            self.model += amount;
        }

        #[rule(amount = 1..=self.model)]
        #[precondition(self.model > 0)]
        fn withdraw(&mut self, amount: i64) {
            self.account.withdraw(amount);
            self.model -= amount;
        }

        #[invariant]
        fn matches_model(&self) {
            assert_eq!(self.account.balance(), self.model);
        }
    }

    /// The program of the report, pasted.
    #[test]
    #[should_panic(expected = "left == right")]
    fn the_account_can_be_emptied() {
        let mut state = AccountMachine::default();
        state.deposit(1);
        state.withdraw(1);
        state.matches_model();
    }
}
