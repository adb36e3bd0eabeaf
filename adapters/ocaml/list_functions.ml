(* Prints four fields for each function of a bytecode executable, each ending in a NUL: the byte
   offset of its body in the code, its line, its name and its file. *)

let locate (folders : string list) (file : string) : string =
  if Filename.is_relative file then
    let candidates = List.map (fun folder -> Filename.concat folder file) folders in
    Option.value (List.find_opt Sys.file_exists candidates) ~default:file
  else file

let print_unit (channel : in_channel) : unit =
  let origin = input_binary_int channel in
  let events : Instruct.debug_event list = input_value channel in
  let folders : string list = input_value channel in
  let print (event : Instruct.debug_event) =
    if event.ev_info = Event_function then
      let start = event.ev_loc.loc_start in
      Printf.printf "%d\000%d\000%s\000%s\000" (origin + event.ev_pos) start.pos_lnum
        event.ev_defname (locate folders start.pos_fname)
  in
  List.iter print events

let () =
  let program = Sys.argv.(1) in
  let channel = open_in_bin program in
  Bytesections.read_toc channel;
  match Bytesections.seek_section channel "DBUG" with
  | _ -> for _ = 1 to input_binary_int channel do print_unit channel done
  | exception Not_found ->
      Printf.eprintf "ftrace: %s has no function names. Compile and link it with ocamlc -g.\n"
        program
