(* Frames of each kind that ocamlopt makes: with a handler, a jump table, and arguments on the
   stack. All the time goes to `leaf`. It uses no library, and no collector. *)

external ( + ) : int -> int -> int = "%addint"
external ( - ) : int -> int -> int = "%subint"
external ( * ) : int -> int -> int = "%mulint"
external ( land ) : int -> int -> int = "%andint"
external ( = ) : int -> int -> bool = "%equal"
external raise : exn -> 'a = "%raise_notrace"

exception Stop

let[@inline never] rec leaf n total = if n = 0 then total else leaf (n - 1) ((total * 31) + n)

let[@inline never] wide a b c d e f g h i j k l m =
  leaf 3000 (a + b + c + d + e + f + g + h + i + j + k + l) + m

let[@inline never] switch n =
  match n land 7 with
  | 0 -> leaf 3000 n + 1
  | 1 -> leaf 3000 (n + 2) + n
  | 2 -> wide n 1 2 3 4 5 6 7 8 9 10 11 12 + n
  | 3 -> wide 1 n 2 3 4 5 6 7 8 9 10 11 12 + 2
  | 4 -> leaf 3000 (n * 3) * n
  | _ -> raise Stop

let[@inline never] handler n = leaf 3000 n + n
let[@inline never] guarded n = try switch n + 1 with Stop -> handler n + 2
let[@inline never] rec nested depth n = if depth = 0 then guarded n + 3 else nested (depth - 1) n + n

let () =
  for n = 1 to 400 do
    let _ = nested 3 n in
    ()
  done
