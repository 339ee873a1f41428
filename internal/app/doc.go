// Package app holds the use cases. The terminal app and the commands both call these and add no logic of their own.
//
// An [App] is one machine. [App.Load] reads a [Workspace]: the CLIs and servers of the launch folder. A [Sheet] says what
// one CLI sends from it. Choices become a list of [RuleEdit], those become a [Plan], and [Plan.Apply] writes that.
//
// The files on that way, in its order:
//
//	app                     the App, and the list of adapters
//	workspace, clis, server what the files define, and which CLIs are in use
//	undefined               servers that only transcripts name
//	answers, measures       probes, and what is cached of them
//	stored, namesakes       what one CLI's files say of one server; tools that it gives one name
//	sheet, weight, part     what is sent and what that weighs, in all and for one row
//	selection, filter       from names and searches to rule edits
//	stage, forecast         pending edits, and the rules that they would leave
//	rules, sharing          the edited rules, and the policy file that each goes in
//	plan, policyfiles       the plan: the policy's own files, then those of the CLIs
//	gateprogram, links      the program that a gated entry starts; links that are not written through
//	diffs, savings          what a review shows
//	apply, undo             writing a plan, and taking it back
//
// The other use cases:
//
//	Explain      listing, why, drift, reach, anatomy, projects
//	Plan         only, move*, preload*, preset*, serve, reset, relocate, split, texts
//	Reach out    source, login, trust, gate, verify*
//	Look back    history, past, suggest, trace, cost*, growth
//	For authors  budget, lint, slim, export
//
// describe and errors word things for both interfaces, slices holds two generic steps, and demo
// builds an App on sample servers.
package app
