(* One function a line, each with a name of its own, so that ocamlprof's counts can be paired. *)
exception Found of int
let rec fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)
let after x = x + 1
let rec even n = if n = 0 then true else odd (n - 1)
and odd n = if n = 0 then false else even (n - 1)
let rec spread a b c d n = if n = 0 then a + b + c + d else spread b c d a (n - 1)
let tails () = ignore (even 1000); ignore (spread 1 2 3 4 100); ignore (after 0)
let add3 a b c = a + b + c
let finish f = f 3 + 0
let partial () = let f = add3 1 in let g = f 2 in ignore (add3 5 6); ignore (finish g + f 2 3)
let pick n = ignore (after n); add3 n
let over () = ignore (pick 1 2 3); ignore (pick 1 2)
let rec dive n = if n = 0 then raise (Found 0) else 1 + dive (n - 1)
let rec guard n = if n = 0 then dive 5 else try 1 + guard (n - 1) with Found _ when n = 3 -> after n
let divide n = 1 + (100 / n)
let parse text = 1 + int_of_string text
let from_c () = (try ignore (divide 0) with _ -> ()); try parse "x" with Failure _ -> after 0
let on_signal _ = raise Exit
let wait () = Unix.kill (Unix.getpid ()) Sys.sigusr1; while true do ignore (ref 0) done
let interrupted () = try wait () with Exit -> ignore (after 0)
let rec build n list = if n = 0 then list else build (n - 1) ((n, n) :: list)
let never () = ()
let () =
  Sys.set_signal Sys.sigusr1 (Sys.Signal_handle on_signal);
  tails (); partial (); over (); interrupted ();
  let total = fib 20 + guard 6 + from_c () + List.length (build 200_000 []) in
  if total = 0 then never ();
  Printf.printf "%d\n" total
