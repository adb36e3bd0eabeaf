;;;; ftrace for SBCL, through its foreign-function interface. demo.lisp shows how to use it.

(defpackage :ftrace
  (:use :common-lisp :sb-alien)
  (:export #:instrument #:register-code #:profile))
(in-package :ftrace)

(load-shared-object (or (sb-ext:posix-getenv "FTRACE_LIBRARY") "libftrace.so"))

(declaim (inline ftrace-enter ftrace-exit))
(define-alien-routine "ftrace_start" void)
(define-alien-routine "ftrace_stop" void)
(define-alien-routine "ftrace_define" (unsigned 32)
  (name (c-string :external-format :utf-8)) (file (c-string :external-format :utf-8)) (line int))
(define-alien-routine "ftrace_enter" void (id (unsigned 32)))
(define-alien-routine "ftrace_exit" void (id (unsigned 32)))
(define-alien-routine "ftrace_code_load" void
  (name (c-string :external-format :utf-8)) (address unsigned-long) (size size-t))

(declaim (ftype (function (symbol) string) label)
         (ftype (function (&rest symbol) null) instrument register-code))

(defun label (name)
  (let ((*package* (find-package :common-lisp-user))
        (*print-case* :downcase))
    (prin1-to-string name)))

(defun instrument (&rest names)
  "Gives each call of the named functions a guest frame, however it ends."
  (dolist (name names)
    (let ((id (ftrace-define (label name) "" 0)))
      (sb-int:unencapsulate name 'instrument)
      (sb-int:encapsulate name 'instrument
                          (lambda (function &rest arguments)
                            (ftrace-enter id)
                            (unwind-protect (apply function arguments)
                              (ftrace-exit id)))))))

(defun register-code (&rest names)
  "Names the functions' machine code for `ftrace record --sample`. The collector may move code that
is not in immobile space, so call this again after a collection if yours is not."
  (dolist (name names)
    (let ((function (sb-kernel:%fun-fun (fdefinition name))))
      (sb-sys:with-pinned-objects (function)
        (ftrace-code-load (label name)
                          (sb-sys:sap-int (sb-vm:simple-fun-entry-sap function))
                          (sb-kernel:%simple-fun-text-len
                           function (sb-impl::%simple-fun-index function)))))))

(defmacro profile (&body body)
  "Runs BODY as a region."
  `(progn (ftrace-start)
          (unwind-protect (progn ,@body)
            (ftrace-stop))))
