//! An `async` property. Each example runs on a fresh runtime of the kind that the attribute makes.
//!
//! `cargo test --example async_queue`

fn main() {
    println!("This example is a set of tests: cargo test --example async_queue -- --nocapture");
}

#[cfg(test)]
mod tests {
    use hypo::prelude::*;
    use tokio::sync::mpsc;

    #[given(capacity = 1..=4)]
    #[example(messages = vec!["a", "b"], capacity = 1)]
    #[tokio::test]
    async fn messages_arrive_in_order(messages: Vec<String>, capacity: usize) {
        let (sender, mut receiver) = mpsc::channel(capacity);
        let outgoing = messages.clone();
        tokio::spawn(async move {
            for message in outgoing {
                sender.send(message).await.unwrap();
            }
        });
        let mut received = Vec::new();
        while let Some(message) = receiver.recv().await {
            received.push(message);
        }
        assert_eq!(received, messages);
    }
}
