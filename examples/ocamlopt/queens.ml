(* Counts the ways to place 11 queens, and then sorts some numbers, which keeps the collector busy. *)

let rec safe column distance = function
  | [] -> true
  | other :: rest ->
      other <> column && abs (other - column) <> distance && safe column (distance + 1) rest

let rec solutions size row placed =
  if row = size then 1
  else
    List.init size Fun.id
    |> List.filter (fun column -> safe column 1 placed)
    |> List.fold_left (fun sum column -> sum + solutions size (row + 1) (column :: placed)) 0

let median count =
  let numbers = List.init count (fun i -> i * 7919 mod 10007) in
  List.nth (List.sort compare numbers) (count / 2)

let () =
  for _ = 1 to 8 do
    ignore (solutions 11 0 [])
  done;
  Printf.printf "solutions: %d\nmedian: %d\n" (solutions 11 0 []) (median 50_000)
