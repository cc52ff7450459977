//! Replayed agents stay on the floor, whatever the plan and its origin.
