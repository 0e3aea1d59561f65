// Package convergence has only tests. They take random templates through the real
// parser, completion, comparison, planner and engine, against a simulated world,
// and show that any way of reaching a template leaves what deploying it does.
package convergence
