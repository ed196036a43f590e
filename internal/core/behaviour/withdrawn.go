package behaviour

// Withdrawn is the result of a call that a rollback took back before the host had started it.
const Withdrawn = "Error: not started, as the caller had more to say"
