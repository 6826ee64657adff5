package main

func Example() {
	main()
	// Output:
	// billing         score  92.8, 2 inbound, depth 1
	//                 has a broken link to vat
	// home            score 100.0, 3 inbound, depth 0
	// lost-password   score   9.1, 0 inbound, no path from home
	// refunds         score  48.5, 1 inbound, depth 2
	// reset-password  score  51.6, 1 inbound, depth 1
	// near-duplicates: [[lost-password reset-password]]
	// the draft is 71% like refunds
}
